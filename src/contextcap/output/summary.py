"""What every format says of a check as a whole: its verdict, its totals and what changed."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from contextcap.agents.comparison import Cause, FileChange, LoadChange
from contextcap.agents.cut_off import signed_change
from contextcap.agents.item_texts import ItemTexts
from contextcap.agents.model import Load
from contextcap.agents.registry import AGENTS
from contextcap.agents.wording import in_directory, some, startup_figure
from contextcap.gate.findings import size_of
from contextcap.gate.result import Result
from contextcap.results.check import Finding
from contextcap.rules.mvtt import roots
from contextcap.rules.rule import ERROR, SEVERITIES, grouped
from contextcap.rules.size import UNMEASURED
from contextcap.rules.startup_growth import describe, grouped_by_edit
from contextcap.wording import counted, printable

SEE_ALL = "see `contextcap check --all`."
_PLUGINS_NAMED = 3


def verdict(result: Result) -> str:
    """`Failed: 2 errors, 1 warning`."""
    if result.passed:
        outcome = "Passed"
    elif result.number_of(ERROR):
        outcome = "Failed"
    else:
        outcome = "Failed under --strict"
    counts = tally(result)
    if not counts:
        return outcome
    return f"{outcome}: {counts}"


def tally(result: Result) -> str:
    """`2 errors, 1 warning, 3 in the baseline`, or nothing."""
    numbers = {severity: result.number_of(severity) for severity in SEVERITIES}
    parts = [counted(number, severity) for severity, number in numbers.items() if number]
    parts += [f"{len(found):,} {excuse}" for excuse, found in result.excused.items() if found]
    return ", ".join(parts)


def without_soft(result: Result, findings: list[Finding]) -> tuple[list[Finding], list[str]]:
    """The findings to show, and a line for the soft ones if there are any."""
    groups = grouped(findings, lambda finding: finding.is_soft and not result.fails(finding))
    shown, soft = groups.get(False, []), groups.get(True, [])
    if not soft:
        return shown, []
    files = printable(some(list(dict.fromkeys(finding.path for finding in soft))))
    return shown, [f"{counted_by_rule(soft, 'soft finding')} in {files}: {SEE_ALL}"]


def counted_by_rule(findings: list[Finding], noun: str) -> str:
    """`3 notes (2 RULE and 1 RULE)`."""
    rules = Counter(finding.rule for finding in findings)
    kinds = some([f"{number:,} {rule}" for rule, number in rules.most_common()])
    return f"{counted(len(findings), noun)} ({kinds})"


def totals(result: Result) -> str:
    is_about_runs_alone = result.context.runs and not result.loads
    sentences = [] if is_about_runs_alone else [_startup(result)]
    sentences += _plugins(result)
    sentences += [total.sentence for total in result.other_totals if total.sentence]
    if result.context.history and result.context.history.limit:
        sentences.append(result.context.history.limit)
    return " ".join(sentences)


def difference(change: LoadChange) -> str:
    return signed_change(change.own_growth, change.cut_off)


def file_difference(file: FileChange) -> str:
    return "cut off" if file.is_cut_off else f"{file.growth:+,}"


def _startup(result: Result) -> str:
    if any(_has_context(load) for load in result.top_loads):
        place = in_directory(result.scope)
        figures = ", ".join(_figure(result, load, load.agent_title) for load in result.top_loads)
        return f"Startup tokens{place} ({result.tokenizer}): {figures}.{_estimate(result)}"
    known = (*result.findings, *result.baselined, *result.inherited)
    if any(size_of(finding.rule) == UNMEASURED and finding.agents for finding in known):
        return "Nothing that can be measured loads at startup."
    if result.plugins:
        return "Nothing loads at startup here."
    has_nested_loads = len(result.loads) != len(result.top_loads)
    if has_nested_loads or result.survey.documents or result.findings or roots(result.survey):
        return "Nothing loads at startup."
    return "No context files found."


def _plugins(result: Result) -> list[str]:
    loads = [load for load in result.real_plugins if load.startup or load.is_lower_bound]
    if not loads:
        return []
    figures = ", ".join(_figure(result, load, load.title) for load in loads[:_PLUGINS_NAMED])
    if others := len(loads[_PLUGINS_NAMED:]):
        figures += f", and {others:,} smaller"
    return [
        f"Tokens that installing a plugin adds to each session ({result.tokenizer}): {figures}."
    ]


def _has_context(load: Load) -> bool:
    return bool(load.startup or load.is_lower_bound or load.on_demand)


def _figure(result: Result, load: Load, title: str) -> str:
    figure = f"{title} {startup_figure(load)}"
    change = result.comparison.change(load) if result.comparison else None
    remarks = [difference(change)] if change else []
    is_cut_off = result.survey.cut(load) or result.survey.overflows(load)
    if is_cut_off and not (change and change.cut_off):  # Otherwise the difference says so.
        remarks.append("cut off")
    if remarks:
        figure += f" ({', '.join(remarks)})"
    return figure


def _estimate(result: Result) -> str:
    """Current Claude models give English about half as many tokens again as cl100k_base does."""
    survey = result.survey
    if result.tokenizer == "claude":
        return ""
    for load in result.top_loads:
        if AGENTS[load.agent].has_claude_tokenizer and load.startup_tokens:
            texts = ItemTexts(survey)
            version = survey.agent(load.agent).model(load.directory).claude_tokenizer
            tokens = sum(texts.claude_tokens(item, version) for item in load.startup)
            more = " or more" if load.is_lower_bound else ""
            return f" By its own tokenizer, {load.agent_title} has about {tokens:,}{more}."
    return ""


class Growth(NamedTuple):
    """An edit that adds startup tokens. Not a finding: it is shown whatever the limits are."""

    cause: Cause
    sentence: str
    largest: LoadChange


def growths(result: Result) -> list[Growth]:
    if result.comparison is None:
        return []
    changed = [*result.changes, *result.plugin_changes]
    return [
        Growth(cause, describe(changes, cause), changes[0])
        for cause, changes in grouped_by_edit(result.comparison, changed)
    ]


def by_importance(result: Result, findings: Iterable[Finding]) -> list[Finding]:
    """The order of every report for people."""
    grown: set[str] = set()
    for change in (*result.changes, *result.plugin_changes):
        grown.update(file.path for file in change.files if file.added > 0)

    def rank(finding: Finding) -> tuple[int, ...]:
        file = result.survey.files.get(finding.path)
        is_at_startup = finding.directory is not None or bool(file and file.at_startup)
        return (
            SEVERITIES.index(finding.severity),
            not finding.new,
            finding.is_soft,
            finding.path not in grown,
            not is_at_startup,
            -finding.cost,
        )

    return sorted(findings, key=rank)


def largest_first(files: Iterable[FileChange]) -> list[FileChange]:
    """By the size of the change, whether it adds or removes."""
    return sorted(files, key=lambda file: -abs(file.growth))


def origin(file: FileChange) -> list[tuple[str, str]]:
    """How a changed file comes to load, as pairs of a phrase and a path."""
    pairs = []
    if file.renamed_from:
        pairs.append(("renamed from", file.renamed_from))
    if file.chain:
        pairs.append(("linked from" if file.is_linked else "imported by", file.chain[-1]))
    return pairs


def named(file: FileChange) -> str:
    name = file.path
    for phrase, path in origin(file):
        name += f", {phrase} {path}"
    return name
