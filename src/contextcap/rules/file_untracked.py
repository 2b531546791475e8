from collections.abc import Iterator

from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.registry import AGENTS
from contextcap.agents.survey import Survey
from contextcap.config.loading import CONFIG_FILES
from contextcap.documents.patterns import lazy_pattern
from contextcap.mvtt import layout
from contextcap.rules.rule import NOTE, WARNING, WHOLE_FILE, Context, Finding, Rule

DOCUMENTATION = """\
The check ran without a config, baseline or MCP snapshot that Git ignores or, in a hook, that is not
staged. An ignored MVTT workspace is a note, as are ignored root instructions with no other context.

Add it to Git, or name a personal config with `--config`.
"""

_OUR_TABLE = lazy_pattern(r"tool\W+contextcap")


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for path in (*_unused_configs(survey), ".contextcap-baseline.json", SNAPSHOT_FILE):
        if survey.repository.read_unlisted(path) is not None:
            yield _finding(survey, WARNING, path)
    for path in _context_at_root(survey):
        if survey.repository.read_unlisted(path) is not None and survey.library.is_ignored(path):
            yield _finding(survey, NOTE, path)


def _unused_configs(survey: Survey) -> Iterator[str]:
    """Those that would have been chosen before the one in force."""
    if survey.config.is_chosen:
        return
    for path in CONFIG_FILES:
        if path == survey.config.path:
            return
        text = (survey.repository.read_unlisted(path) or b"").decode(errors="replace")
        if not path.endswith(".toml") or _OUR_TABLE.search(text):
            yield path


def _context_at_root(survey: Survey) -> Iterator[str]:
    yield from (f"{root}/{layout.REGISTRY}" for root in layout.ROOTS)
    if not survey.documents:
        yield from dict.fromkeys(agent.main_file for agent in AGENTS.values() if agent.main_file)


def _finding(survey: Survey, severity: str, path: str) -> Finding:
    cause, advice = "is not staged", f"Stage it with `git add {path}`."
    if survey.library.is_ignored(path):
        cause, advice = "is ignored by Git", "Take it out of .gitignore, and commit it."
    message = f"{path} {cause}, so this check ran without it"
    return Finding(severity, path, WHOLE_FILE, message, advice)


RULE = Rule(
    id="file-untracked",
    summary="The check ran without a config, baseline or snapshot that Git does not track.",
    default="warning; note for context",
    documentation=DOCUMENTATION,
    check=check,
)
