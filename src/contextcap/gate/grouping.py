"""Reports each cause once: findings that one edit would cure become a group, with one leading.

A rule names the cause by giving its findings the same `cause`. For sizes the gate can only tell
once it has held each to its own ceiling, so it joins those itself. The released formats differ in
what they show of a group:

| The cause | Joined by | JSON and JUnit | SARIF and GitLab | Text and annotations |
|---|---|---|---|---|
| A file takes several loads over one limit | `join_loads` | One finding | One | One |
| A file's growth passes several limits | `join_growth` | Each | One | One |
| The one that rules name | `by_cause` | Each | Each | One |

A finding whose `cause` an earlier rule gave for an error never gets here: `collect` drops it.
"""

from collections.abc import Iterable

from contextcap.agents.comparison import Comparison
from contextcap.agents.mirrors import are_counterparts, text_digest
from contextcap.agents.model import Load
from contextcap.agents.survey import Survey
from contextcap.agents.wording import EXAMPLES, in_directory, some, titles
from contextcap.gate.baseline import can_be_accepted
from contextcap.gate.ceilings import ACCEPT
from contextcap.gate.findings import is_about_load, is_budget, report_order, size_of
from contextcap.repo import paths
from contextcap.results.check import Finding, Related
from contextcap.rules.registry import RULES
from contextcap.rules.rule import NOTE, SEVERITIES, Context, grouped
from contextcap.rules.size import ONE_FILE
from contextcap.wording import counted, listed

_INHERITED = (
    f"The base is over this limit already. Make room there, or {ACCEPT}; meanwhile, `--new-only` "
    "passes changes that do not add to it."
)


def join_loads(findings: list[Finding]) -> list[Finding]:
    groups = grouped(findings, lambda one: (one.rule, one.path) if is_about_load(one) else id(one))
    return sorted(map(_joined_loads, groups.values()), key=report_order)


def _joined_loads(group: list[Finding]) -> Finding:
    if len(group) == 1:
        return group[0]
    # The advice is that of the first, so its cut has to be enough for the others.
    first, *others = sorted(group, key=lambda one: (_precedence(one), -_cut(one), one.identity))
    message = first.message
    if places := sorted({other.place for other in others} - {first.place}):
        names = ["the root" if place == paths.ROOT else f"{place}/" for place in places]
        message += f"; likewise in {some(names)}"
    related = first.related + [_related(other, other.message) for other in others[:EXAMPLES]]
    is_soft = all(finding.is_soft for finding in group)
    agents = _agents([first, *others])
    return first.replace(message=message, related=related, agents=agents, is_soft=is_soft)


def _precedence(finding: Finding) -> tuple[int, bool, bool, bool, int]:
    """The worst leads, then what is new, what passed a ceiling, and a file before a total."""
    return (
        SEVERITIES.index(finding.severity),
        not finding.new,
        finding.overrun is None,
        size_of(finding.rule) != ONE_FILE,
        list(RULES).index(finding.rule),
    )


def _cut(finding: Finding) -> int:
    """What has to go for it to be within its ceiling."""
    overrun = finding.overrun
    return finding.sizes[overrun.measure] - overrun.allowed if overrun else 0


def _related(finding: Finding, message: str) -> Related:
    return Related(path=finding.path, line=finding.line, message=message)


def _agents(group: list[Finding]) -> list[str]:
    return list(dict.fromkeys(agent for finding in group for agent in finding.agents))


def join_growth(findings: list[Finding], context: Context) -> list[Finding]:
    budgets = [finding for finding in findings if is_budget(finding.rule)]
    about_files = [finding for finding in budgets if size_of(finding.rule) == ONE_FILE]
    grown = [finding.path for finding in about_files if _has_grown(finding, context)]
    merged = [finding for finding in findings if not is_budget(finding.rule)]
    # Other people pay for a plugin, so its figure is never folded into another's.
    groups = grouped(budgets, lambda one: (_grown_file(one, grown, context), one.plugin))
    for (path, _), group in groups.items():
        if any(_has_grown(finding, context) for finding in group):
            merged.append(_joined_growth(path, group, context.comparison))
        else:
            merged += group
    return sorted(merged, key=report_order)


def _has_grown(finding: Finding, context: Context) -> bool:
    if finding.overrun:
        return True
    if not finding.new or finding.severity == NOTE or context.comparison is None:
        return False
    is_about_total = size_of(finding.rule) != ONE_FILE
    return is_about_total or context.comparison.is_edited(finding.path)


def _grown_file(finding: Finding, grown: list[str], context: Context) -> str:
    """A total is reported at its largest file, which need not be the one that grew."""
    if size_of(finding.rule) == ONE_FILE or finding.plugin or not _has_grown(finding, context):
        return finding.path
    parts = {finding.path, *(related.path for related in finding.related)}
    if finding.directory and finding.agents:
        agent = finding.agents[0]
        if finding.overrun and finding.overrun.measure in finding.agents:
            agent = finding.overrun.measure
        if load := context.survey.nearest_load(agent, finding.directory):
            parts.update(item.path for item in load.startup)
            if context.comparison and (path := _most_grown(load, context.comparison)):
                return path
    if context.comparison:
        grown = [*grown, *filter(context.comparison.is_edited, [finding.path, *sorted(parts)])]
    return next((path for path in grown if path in parts), finding.path)


def _most_grown(load: Load, comparison: Comparison) -> str | None:
    """Prefers a file of this directory, since one that it inherits is reported further up."""
    parent = comparison.head.parent_of(load)
    inherited = {item.path for item in parent.startup} if parent else set()
    grown = [file.path for file in comparison.change(load).files if file.growth > 0]
    own = [path for path in grown if path not in inherited]
    return next(iter(own or grown), None)


def _joined_growth(path: str, group: list[Finding], comparison: Comparison | None) -> Finding:
    first, *others = sorted(group, key=_precedence)
    joined = first.replace(
        help=_advice(path, first, others),
        related=[_as_related(other) for other in others] or first.related,
        agents=_agents([first, *others]),
        joined=others,
        is_soft=False,
    )
    if comparison and first.new is False and not comparison.is_edited(path):
        return joined.replace(help=_INHERITED)
    if first.is_about_line or first.plugin:
        return joined
    if comparison and comparison.is_edited(path):
        return joined.replace(path=path, line=comparison.largest_addition(path))
    if path != first.path:
        return joined.replace(path=path, line=1)
    return joined


def _as_related(finding: Finding) -> Related:
    message = finding.message
    if finding.overrun:
        message = finding.overrun.claim + in_directory(finding.directory or paths.ROOT)
    return _related(finding, f"{finding.rule}: {message}")


def _advice(path: str, first: Finding, others: list[Finding]) -> str:
    """Three ways out: undo the growth, make room for it, or accept it."""
    group = [first, *others]
    cuts: dict[str, int] = {}
    for finding in group:
        if overrun := finding.overrun:
            cuts[overrun.unit] = max(cuts.get(overrun.unit, 0), _cut(finding))
    # A limit with no ceiling may need a deeper cut. Its cost gives that, but only in tokens.
    for finding in group:
        if cuts and not finding.overrun and finding.severity == first.severity:
            if finding.sizes.keys() & {"lines", "bytes"}:
                return _undo_or_make_room(finding)
            cuts["token"] = max(cuts.get("token", 0), finding.cost)
    if not cuts and not can_be_accepted(first):
        return first.help
    if not cuts:
        return _undo_or_make_room(first)

    amounts = listed(counted(amount, unit) for unit, amount in cuts.items())
    place = path
    if all(size_of(finding.rule) != ONE_FILE for finding in group):
        place = "any file in this total"
    advice = f"Undo this growth; or make room by cutting {amounts} from {place}; or {ACCEPT}"
    for rule in dict.fromkeys(finding.rule for finding in group if not can_be_accepted(finding)):
        advice += f", which does not cover {rule}"
    return f"{advice}."


def _undo_or_make_room(finding: Finding) -> str:
    return f"Undo this growth, or make room: {finding.help[0].lower()}{finding.help[1:]}"


def by_cause(survey: Survey, findings: Iterable[Finding]) -> list[list[Finding]]:
    """One group for each thing that a person has to do, in the order of their first findings."""
    kept = []
    alike: dict[tuple[str, ...], list[list[Finding]]] = {}
    for group in grouped(findings, lambda finding: finding.cause or id(finding)).values():
        group.sort(key=_clearest_first)
        lead = group[0] = _with_cure_for_all(group)
        # One fault in several agents' copies of a text has one cause too.
        if document := survey.documents_and_linked.get(lead.path):
            key = (lead.rule, lead.severity, lead.subject, lead.source, text_digest(document))
            earlier = alike.setdefault(key, [])
            if copies := [one for one in earlier if are_counterparts(one[0].path, lead.path)]:
                copies[0] += group
                continue
            earlier.append(group)
        kept.append(group)
    return kept


def _with_cure_for_all(group: list[Finding]) -> Finding:
    """A limit of the gate can be raised, but that does not bring back what an agent cuts off."""
    lead = group[0]
    losses = [one for one in group if (size := RULES[one.rule].size) and size.loses_text]
    is_about_growth = bool(lead.joined or lead.overrun)
    if not losses or size_of(lead.rule) != ONE_FILE or is_about_growth:
        return lead
    return lead.replace(
        help="Run `contextcap fit` for a plan that shortens it. "
        f"A higher limit would not stop {titles(losses[0].agents)} from cutting it off."
    )


def _clearest_first(finding: Finding) -> tuple[int, bool, bool, bool, int]:
    """A finding about the file comes before one about the total that follows from it."""
    is_about_load = finding.directory is not None and bool(finding.agents)
    severity = SEVERITIES.index(finding.severity)
    return severity, not finding.new, finding.is_soft, is_about_load, -finding.cost
