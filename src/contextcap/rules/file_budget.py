from collections.abc import Iterator

from contextcap.agents.provenance import is_for_people, is_installed
from contextcap.agents.survey import ContextFile, LinkedDocument, Survey
from contextcap.agents.wording import fit_command, import_chain, overage, verb
from contextcap.config import Budget
from contextcap.config.settings import FILE_DEFAULTS, OVERSIZED
from contextcap.documents.data import setting
from contextcap.mvtt.layout import is_mvtts_own
from contextcap.repo import paths
from contextcap.rules.rule import (
    ADVICE,
    NOTE,
    SEVERITY_OF_STATUS,
    WARNING,
    WHOLE_FILE,
    Context,
    Finding,
    Related,
    Rule,
)
from contextcap.rules.size import ONE_FILE, Size, SizeRule, too_large
from contextcap.wording import counted

DOCUMENTATION = """\
A file is measured as the agent sees it. One that loads at startup from the root is held to
`budgets.file`; any other, and a linked document, to `budgets.on_demand`.

Keep what every conversation needs, and move the rest to files that the agent opens when it needs
them: `contextcap fit` plans that, and `contextcap extract` splits one document.

Unless the config sets the limit, these are only notes: an on-demand file at most a fifth over, a
skill in `skills-lock.json`, and a linked document that no startup file names (a skill's own, named
reference warns at twice the limit). A linked document for people, such as a README or a changelog,
never warns. Over `fail`, all are errors.
"""

# A default is a rule of thumb, and nobody splits a skill over a few lines.
_MARGIN = 1.2
# A reference file is where we advise to put what a skill has too much of.
_REFERENCE_MARGIN = 2


def check(context: Context) -> Iterator[Finding]:
    for finding in _overruns(context.survey):
        settings = context.survey.config.for_path(finding.path)
        keys = ["budgets.on_demand.warn"]
        # `init` spells out the default, which chooses no limit for the files on demand.
        if settings.file.fail != FILE_DEFAULTS["budgets"]["file"]["fail"]:
            keys.append("budgets.file.fail")
        yield softened(context, finding, settings.on_demand.warn, *keys)
    yield from _of_settings(context.survey)
    for linked in context.survey.linked.values():
        if overrun := _of_linked(context.survey, linked):
            yield overrun


def softened(context: Context, finding: Finding, limit: int, *keys: str) -> Finding:
    """A note, where a file that loads on demand is just over a limit that nobody chose.

    So too for a skill that is installed from elsewhere. `keys` are the limit's settings.
    """
    survey = context.survey
    file = survey.files.get(finding.path)
    (size,) = finding.size.amounts.values()
    if finding.severity != WARNING or (file and file.at_startup):
        return finding
    if size > limit * _MARGIN and not is_installed(survey, finding.path):
        return finding
    return finding if _is_chosen(survey, *keys) else finding._replace(severity=ADVICE)


def _is_chosen(survey: Survey, *keys: str) -> bool:
    layers = (survey.config.values, *survey.config.overrides)
    return any(setting(layer, *key.split(".")) is not None for layer in layers for key in keys)


def _overruns(survey: Survey) -> Iterator[Finding]:
    for file in survey.files.values():
        judge = _at_startup if file.at_startup else _on_demand
        if finding := judge(survey, file):
            yield finding
    skills = {path: skill.document for path, skill in survey.skills.items()}
    for path, document in (skills | survey.plugin_prompts).items():
        if path not in survey.files:
            tokens = survey.library.count(document.body)
            if finding := _too_large_later(survey, path, tokens, ()):
                yield finding


def _at_startup(survey: Survey, file: ContextFile) -> Finding | None:
    budget = survey.config.for_path(file.path).file
    over = {}
    for agent, item in file.at_startup.items():
        if budget.status(item.tokens) != "healthy":
            over[agent] = item
    if not over:
        return None
    item = max(over.values(), key=lambda item: item.tokens)
    chains = {one.chain[-1]: import_chain(one) for one in over.values() if one.chain}
    command = fit_command(budget.status(item.tokens) == OVERSIZED)
    advice = f"Run {command} for a plan that shrinks it"
    finding = _finding(survey, file.path, item.tokens, budget, "file", advice)
    return finding._replace(
        message=f"{finding.message}; {verb(list(over), 'load')} it at startup",
        agents=tuple(over),
        related=tuple(
            Related(
                importer,
                survey.import_line(importer, file.path),
                f"imports {counted(item.tokens, 'token')}: {chain}",
            )
            for importer, chain in chains.items()
        ),
    )


def _of_settings(survey: Survey) -> Iterator[Finding]:
    """A prompt that a setting holds or names loads at startup, as an instruction file does."""
    for agent in survey.agents:
        for item in agent.loads[0].content:
            if item.kind != "setting" or item.path in survey.files:
                continue
            budget = survey.config.for_path(item.path).file
            if budget.status(item.tokens) == "healthy":
                continue
            advice = "Move what few tasks need to documents that it names"
            finding = _finding(survey, item.path, item.tokens, budget, "file", advice)
            message = f"{finding.message}; {agent.title} loads it at startup as `{item.name}`"
            yield finding._replace(message=message, agents=(agent.name,))


def _on_demand(survey: Survey, file: ContextFile) -> Finding | None:
    tokens = max(item.tokens for item in file.items.values())
    finding = _too_large_later(survey, file.path, tokens, tuple(file.items))
    if finding is None:
        return None
    cuts = []
    for agent in map(survey.agent, file.items):
        parts = (part for step in agent.triggers.of(agent.loads[0]) for part in step.parts)
        if cut := next((part.cut for part in parts if part.path == file.path and part.cut), None):
            cuts.append(f"{agent.title} {cut}")
    return finding._replace(message="; ".join([finding.message, *cuts]))


def _too_large_later(
    survey: Survey, path: str, tokens: int, agents: tuple[str, ...]
) -> Finding | None:
    budget = survey.config.for_path(path).on_demand
    status = budget.status(tokens)
    if status == "healthy" or (status != OVERSIZED and is_mvtts_own(survey.repository, path)):
        return None
    advice = "Move details to files that it points to (`contextcap extract` does that)"
    finding = _finding(survey, path, tokens, budget, "on_demand", advice)
    return finding._replace(
        message=f"{finding.message} for a file that loads on demand", agents=agents
    )


def _of_linked(survey: Survey, linked: LinkedDocument) -> Finding | None:
    path, tokens = linked.item.path, linked.item.tokens
    finding = _too_large_later(survey, path, tokens, linked.agents)
    if finding is None:
        return None
    level, limit = survey.config.for_path(path).on_demand.level_passed(tokens)
    if finding.severity == WARNING and not _deserves_warning(survey, linked, limit):
        finding = finding._replace(severity=NOTE)
    return finding._replace(
        message=f"{finding.message}; {linked.item.via} sends the agent to it",
        help="Split it, so that an agent reads only the part that it needs (`contextcap extract` "
        f"does that). Or raise {survey.config.where(f'budgets.on_demand.{level}')}, or add it to "
        "`exclude` if agents are not meant to read it.",
    )


def _deserves_warning(survey: Survey, linked: LinkedDocument, limit: int) -> bool:
    path, tokens, source = linked.item.path, linked.item.tokens, linked.item.chain[0]
    if is_for_people(survey, path):
        return False
    if _is_chosen(survey, "budgets.on_demand.warn"):
        return True
    if linked.is_named_at_startup:
        return tokens > limit * _MARGIN
    if not linked.is_reference or is_installed(survey, source):
        return False
    is_named = paths.basename(path) in survey.documents[source].text
    return is_named and tokens > limit * _REFERENCE_MARGIN


def _finding(
    survey: Survey, path: str, tokens: int, budget: Budget, key: str, advice: str
) -> Finding:
    setting = survey.config.where(f"budgets.{key}.{budget.level_passed(tokens)[0]}")
    return Finding(
        SEVERITY_OF_STATUS[budget.status(tokens)],
        path,
        WHOLE_FILE,
        f"{path} is {overage(tokens, budget, survey.config.tokenizer)}",
        f"{advice}, or raise {setting}.",
        cause=too_large(path),
        size=Size({"tokens": tokens}, cost=tokens - budget.warn, is_on_demand=key == "on_demand"),
    )


RULE = Rule(
    id="file-budget",
    summary="One context file is too large.",
    default=(
        "startup file: warning over 3,000 tokens, error over 6,000; on-demand file: warning over "
        "6,000 and a margin"
    ),
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(ONE_FILE),
)
