"""Overruns that a rule leaves unreported while it reports a worse one further up.

They surface when that one shrinks. The baseline and the base must know them, or a change that only
removes text would be blamed for them. Their ceilings hold meanwhile.
"""

from collections.abc import Sequence

from contextcap.findings.model import Finding, is_worse
from contextcap.findings.rule import Context, Rule
from contextcap.gate.baseline import Baseline
from contextcap.gate.findings import collect
from contextcap.gate.selection import concerns
from contextcap.repository import paths
from contextcap.survey.scope import Scope

_Place = tuple[str, str, str | None]
"""Rule, agent and directory."""


def hidden_findings(context: Context, rules: Sequence[Rule]) -> list[Finding]:
    """Possibly with some that are reported too. Those about a directory have one agent each."""
    searches = [rule._replace(check=rule.hidden) for rule in rules if rule.hidden]
    return collect(context, searches).active


def uncovered(
    hidden: list[Finding], found: list[Finding], baseline: Baseline, scope: Scope
) -> list[Finding]:
    """Those that nothing in `found` speaks for.

    They passed their ceiling by more than a directory above did, or what hid them is not reported.
    """
    shown: dict[_Place, Finding] = {}
    left_out: dict[_Place, Finding] = {}
    for finding in found:
        places = shown if concerns(scope, finding) else left_out
        for agent in finding.agents:
            places[finding.rule, agent, finding.directory] = finding

    surfaced = []
    candidates = [finding for finding in hidden if finding.directory and concerns(scope, finding)]
    for finding in sorted(candidates, key=lambda finding: len(paths.lineage(finding.place))):
        (agent,) = finding.agents
        lineage = [(finding.rule, agent, above) for above in paths.lineage(finding.place)]
        if lineage[-1] in shown:
            continue
        above = [shown[place] for place in lineage if place in shown]
        above = [other for other in above if not is_worse(finding.severity, other.severity)]
        if excess := baseline.excess(finding, agent):
            excesses = [baseline.excess(other, agent) for other in above]
            surfaces = all(other is not None and other < excess for other in excesses)
        else:
            surfaces = not above and any(place in left_out for place in lineage)
        if surfaces:
            shown[lineage[-1]] = finding
            surfaced.append(finding)
    return surfaced
