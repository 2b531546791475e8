"""Overruns that a rule leaves unreported while it reports a worse one further up.

They surface when that one shrinks. The baseline and the base must know them, or a change that only
removes text would be blamed for them. Their ceilings hold meanwhile.
"""

from collections.abc import Callable, Iterator, Sequence

from contextcap.findings.model import ERROR, WARNING, Context, Finding, Rule, in_directory, titles
from contextcap.gate.baseline import Baseline, is_worse
from contextcap.gate.findings import collect
from contextcap.repository import paths
from contextcap.rules.startup_budget import every_overrun

_Place = tuple[str, str, str | None]
"""Rule, agent and directory."""


def hidden_findings(context: Context, rules: Sequence[Rule]) -> list[Finding]:
    """Possibly with some that are reported too. Those about a directory have one agent each."""
    searches = [rule._replace(check=_SEARCHES[rule.id]) for rule in rules if rule.id in _SEARCHES]
    return collect(context, searches).active


def uncovered(
    hidden: list[Finding],
    found: list[Finding],
    baseline: Baseline,
    is_reported: Callable[[Finding], bool],
) -> list[Finding]:
    """Those that nothing in `found` speaks for.

    They passed their ceiling by more than a directory above did, or what hid them is not reported.
    """
    shown = _by_place(list(filter(is_reported, found)))
    left_out = _by_place([finding for finding in found if not is_reported(finding)])
    surfaced = []
    candidates = (finding for finding in hidden if finding.directory and is_reported(finding))
    for finding in sorted(candidates, key=lambda f: len(paths.lineage(f.identity[1]))):
        (agent,) = finding.agents
        places = [(finding.rule, agent, above) for above in paths.lineage(finding.identity[1])]
        if places[-1] in shown:
            continue
        above = [shown[place] for place in places if place in shown]
        above = [other for other in above if not is_worse(finding.severity, other.severity)]
        if excess := baseline.excess(finding, agent):
            excesses = (baseline.excess(other, agent) for other in above)
            surfaces = all(other is not None and other < excess for other in excesses)
        else:
            surfaces = not above and any(place in left_out for place in places)
        if surfaces:
            shown[places[-1]] = finding
            surfaced.append(finding)
    return surfaced


def _by_place(findings: list[Finding]) -> dict[_Place, Finding]:
    return {(f.rule, agent, f.directory): f for f in findings for agent in f.agents}


def _listings(context: Context) -> Iterator[Finding]:
    for agent in context.survey.agents:
        for note in agent.notes.overflows:
            place = in_directory(note.directory)
            yield Finding(
                WARNING,
                note.entries[0][0],
                1,
                f"{titles([agent.name])}'s skill listing{place} is {note.characters:,} characters",
                "Shorten the longest descriptions or unlist some skills.",
                agents=(agent.name,),
                is_about_line=False,
                directory=note.directory,
                sizes={agent.name: note.characters},
            )


def _cuts(context: Context) -> Iterator[Finding]:
    """As the earlier files shrink, the cut moves to the last one of the chain."""
    for agent in context.survey.agents:
        for cut in (cut for cut in agent.notes.cuts if cut.later):
            severity = ERROR if cut.is_certain else WARNING
            yield Finding(severity, cut.later[-1], 1, "", "", sizes={"bytes": cut.chain_bytes})


_SEARCHES = {
    "startup-budget": every_overrun,
    "listing-overflow": _listings,
    "instructions-truncated": _cuts,
}
