from collections.abc import Iterable, Iterator

from contextcap.agents.provenance import is_for_people, is_installed
from contextcap.agents.survey import ContextFile, LinkedDocument, Survey
from contextcap.agents.wording import fit_command, import_chain, verb
from contextcap.config.settings import FILE_DEFAULTS, HEALTHY
from contextcap.documents.data import setting
from contextcap.mvtt.layout import is_mvtts_own
from contextcap.repo import paths
from contextcap.rules.rule import (
    ADVICE,
    ERROR,
    NOTE,
    WARNING,
    WHOLE_FILE,
    Context,
    Finding,
    Related,
    Rule,
)
from contextcap.rules.size import ONE_FILE, BudgetUse, Size, SizeRule, too_large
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
# We advise moving a large skill's text into reference files, so those get more room.
_REFERENCE_MARGIN = 2

_ON_DEMAND = " for a file that loads on demand"
SPLIT_ADVICE = "Move details to files that it points to (`contextcap extract` does that)"


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    findings = []
    for file in survey.files.values():
        judge = _at_startup if file.at_startup else _on_demand
        findings.append(judge(survey, file))
    skills = {path: skill.document for path, skill in survey.skills.items()}
    for path, document in (skills | survey.plugin_prompts).items():
        if path not in survey.files and not _is_within_on_demand(survey, path, document.body):
            findings.append(_loaded_later(survey, path, survey.library.count(document.body)))
    findings += _of_settings(survey)
    findings += [_of_linked(survey, linked) for linked in survey.linked.values()]
    return filter(None, findings)


def _finding(path: str, use: BudgetUse, remark: str, advice: str, agents: Iterable[str]) -> Finding:
    return Finding(
        use.severity,
        path,
        WHOLE_FILE,
        f"{path} is {use.overage}{remark}",
        f"{advice}, or raise {use.setting}.",
        agents=tuple(agents),
        cause=too_large(path),
        size=Size({"tokens": use.tokens}, use.cost, is_on_demand=use.name == "on_demand"),
    )


def _at_startup(survey: Survey, file: ContextFile) -> Finding | None:
    budget = survey.config.for_path(file.path).file
    over = {
        agent: item
        for agent, item in file.at_startup.items()
        if budget.status(item.tokens) != HEALTHY
    }
    if not over:
        return None
    use = BudgetUse(survey.config, "file", budget, max(item.tokens for item in over.values()))
    advice = f"Run {fit_command(use.severity == ERROR)} for a plan that shrinks it"
    finding = _finding(file.path, use, f"; {verb(over, 'load')} it at startup", advice, over)
    chains = {item.chain[-1]: import_chain(item) for item in over.values() if item.chain}
    related = []
    for importer, chain in chains.items():
        line = survey.import_line(importer, file.path)
        related.append(Related(importer, line, f"imports {counted(use.tokens, 'token')}: {chain}"))
    return finding._replace(related=tuple(related))


def _of_settings(survey: Survey) -> Iterator[Finding]:
    """A prompt that a setting holds or names loads at startup, as an instruction file does."""
    advice = "Move what few tasks need to documents that it names"
    for agent in survey.agents:
        for item in agent.loads[0].content:
            if item.kind != "setting" or item.path in survey.files:
                continue
            use = BudgetUse.at(item.path, survey.config, "file", item.tokens)
            if use.severity:
                remark = f"; {agent.title} loads it at startup as `{item.name}`"
                yield _finding(item.path, use, remark, advice, [agent.name])


def _on_demand(survey: Survey, file: ContextFile) -> Finding | None:
    finding = _loaded_later(survey, file.path, max(item.tokens for item in file.items.values()))
    if finding is None:
        return None
    cuts = []
    for agent in map(survey.agent, file.items):
        if cut := agent.triggers.cut(agent.loads[0], file.path):
            cuts.append(f"{agent.title} {cut}")
    return finding._replace(message="; ".join([finding.message, *cuts]))


def _is_within_on_demand(survey: Survey, path: str, text: str) -> bool:
    """Quicker than a count, for a text whose tokens nothing else needs."""
    budget = survey.config.for_path(path).on_demand
    lowest = min(limit for limit in budget if limit is not None)
    return survey.library.count.is_within(text, lowest)


def _over_on_demand(survey: Survey, path: str, tokens: int) -> BudgetUse | None:
    """Nobody can shorten the files that MVTT installs, so they get no warning."""
    use = BudgetUse.at(path, survey.config, "on_demand", tokens)
    if use.severity == ERROR or (use.severity and not is_mvtts_own(survey.repository, path)):
        return use
    return None


def _loaded_later(survey: Survey, path: str, tokens: int) -> Finding | None:
    use = _over_on_demand(survey, path, tokens)
    if use is None:
        return None
    finding = _finding(path, use, _ON_DEMAND, SPLIT_ADVICE, survey.agents_loading(path))
    keys = ["budgets.on_demand.warn"]
    # `warn` defaults to `budgets.file.fail`. That counts as chosen unless it is the default value,
    # which `init` writes into every config.
    if survey.config.for_path(path).file.fail != FILE_DEFAULTS["budgets"]["file"]["fail"]:
        keys.append("budgets.file.fail")
    return softened(survey, finding, use.limit, *keys)


def softened(survey: Survey, finding: Finding, limit: int, *keys: str) -> Finding:
    """Only advice, for a file on demand that is just over a default or is installed from elsewhere.

    `keys` are the settings by which the config could have chosen the limit.
    """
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


def _of_linked(survey: Survey, linked: LinkedDocument) -> Finding | None:
    item = linked.item
    if _is_within_on_demand(survey, item.path, linked.document.text):
        return None
    use = _over_on_demand(survey, item.path, item.tokens)
    if use is None:
        return None
    remark = f"{_ON_DEMAND}; {item.via} sends the agent to it"
    finding = _finding(item.path, use, remark, SPLIT_ADVICE, linked.agents)
    if use.severity == WARNING and not _deserves_warning(survey, linked, use.limit):
        finding = finding._replace(severity=NOTE)
    return finding._replace(
        help="Split it, so that an agent reads only the part that it needs (`contextcap extract` "
        f"does that). Or raise {use.setting}, or add it to `exclude` if agents are not meant to "
        "read it."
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
