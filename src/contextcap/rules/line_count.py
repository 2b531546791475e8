from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.import_paths import is_document
from contextcap.agents.survey import ContextFile, Survey
from contextcap.agents.wording import fit_command
from contextcap.mvtt.layout import is_mvtts_own
from contextcap.rules.file_budget import SPLIT_ADVICE, softened
from contextcap.rules.rule import ERROR, WARNING, Anchor, Context, Finding, Rule
from contextcap.rules.size import ONE_FILE, Size, SizeRule, too_large

DOCUMENTATION = """\
Anthropic advises under 200 lines for a CLAUDE.md and 500 for a SKILL.md, because longer files are
followed less reliably. A symlink or a one-line import is measured by its target. Outside
`compliance`, an on-demand file at most a fifth over the default is a note.

`contextcap fit` moves reference material and procedures out. The limits are `max_lines` and
`max_skill_lines`.
"""

_BRIDGE_WORDS = 20


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    mains = main_files(survey)
    instructions = set(mains)
    for file in survey.files.values():
        if any(item.kind == "instructions" for item in file.items.values()):
            instructions.add(stand_in(survey, file).path)
    for path in sorted(instructions):
        limit = survey.config.for_path(path).max_lines
        finding = _too_long(survey, path, limit, "max_lines", path in mains)
        if finding and path in mains:
            yield _as_main_file(survey, finding, mains[path])
        elif finding:
            yield softened(survey, finding, limit, "max_lines")
    for path in survey.skills:
        if path in instructions or is_mvtts_own(survey.repository, path):
            continue
        limit = survey.config.for_path(path).max_skill_lines
        if finding := _too_long(survey, path, limit, "max_skill_lines"):
            yield softened(survey, finding, limit, "max_skill_lines")


def main_files(survey: Survey) -> dict[str, str]:
    """The root files for which too many lines are an error, by the path that is measured."""
    found = {}
    for agent in survey.agents:
        for name in agent.strict_files():
            file = survey.files.get(survey.repository.resolve(name).path)
            if file and agent.name in file.at_startup:
                for measured in (*_imported_agents_md(survey, agent, file), file):
                    found[stand_in(survey, measured).path] = name
    return found


def _imported_agents_md(survey: Survey, agent: Agent, main: ContextFile) -> Iterator[ContextFile]:
    """The root's, if the main file leads to it through any number of imports."""
    shared = survey.files.get(survey.repository.resolve("AGENTS.md").path)
    if shared is None or agent.name not in shared.at_startup:
        return
    reached, waiting = {main.path}, [main.path]
    while waiting:
        source = waiting.pop()
        targets = {one.target for one in agent.notes.references if one.source == source}
        waiting += targets - reached
        reached |= targets
    if shared.path in reached:
        yield shared


def stand_in(survey: Survey, file: ContextFile) -> ContextFile:
    """The file itself or, if it is one line that only imports another, that other file."""
    seen = set()
    while file.path not in seen and _is_one_short_line(file.document.body_without_comments):
        seen.add(file.path)
        targets = _imported_by(survey, file.path)
        if len(targets) == 1 and all(map(is_document, targets)):
            file = survey.files.get(targets.pop(), file)
    return file


def _imported_by(survey: Survey, path: str) -> set[str]:
    targets = set()
    for agent in survey.agents:
        for reference in agent.notes.references:
            if reference.source == path and reference.outcome == "loaded":
                targets.add(reference.target)
    return targets


def _is_one_short_line(text: str) -> bool:
    return "\n" not in text.strip() and len(text.split()) <= _BRIDGE_WORDS


def _too_long(
    survey: Survey, path: str, limit: int, key: str, is_main: bool = False
) -> Finding | None:
    lines = survey.documents[path].line_count
    if lines <= limit:
        return None
    if path in survey.files and survey.files[path].at_startup:
        advice = f"Run {fit_command(is_main)} for a plan that shortens it"
    else:
        advice = SPLIT_ADVICE
    tokens = survey.library.count(survey.documents[path].text)
    return Finding(
        WARNING,
        path,
        Anchor(int(limit) + 1),
        f"{path} has {lines:,} lines, {lines - limit:,} over the limit of {limit:,}",
        f"{advice}, or raise {survey.config.where(key)}.",
        agents=survey.agents_loading(path),
        cause=too_large(path),
        size=Size({"lines": lines}, cost=tokens * (lines - limit) // lines),
    )


def _as_main_file(survey: Survey, finding: Finding, name: str) -> Finding:
    finding = finding._replace(severity=ERROR)
    if finding.path == name:
        return finding
    main = survey.files[survey.repository.resolve(name).path]
    if stand_in(survey, main).path == finding.path:
        return finding._replace(message=f"{finding.message}; it stands in for {name}")
    return finding._replace(message=f"{finding.message}; {name} imports it")


RULE = Rule(
    id="line-count",
    summary="An instruction file or a skill has too many lines.",
    default=(
        "root CLAUDE.md, or the AGENTS.md that it imports, over 200 lines: error; other "
        "instruction files over 200 and SKILL.md over 500: warning, with a margin on demand"
    ),
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(ONE_FILE),
)
