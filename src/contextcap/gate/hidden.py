"""Overruns that a rule leaves unreported while it reports a worse one further up.

They surface when that one shrinks. The baseline and the base must know them, or a change that only
removes text would be blamed for them.
"""

from collections.abc import Iterator, Sequence

from contextcap.gate.findings import collect
from contextcap.rules.model import ERROR, SEVERITY_OF_STATUS, WARNING, Context, Finding, Rule


def hidden_findings(context: Context, rules: Sequence[Rule]) -> list[Finding]:
    """Without wording, and possibly with some that are reported too."""
    searches = [rule._replace(check=_SEARCHES[rule.id]) for rule in rules if rule.id in _SEARCHES]
    return collect(context, searches).active


def _overrun(severity: str, path: str, agent: str, directory: str, size: int) -> Finding:
    return Finding(
        severity,
        path,
        1,
        "",
        "",
        agents=(agent,),
        is_about_line=False,
        directory=directory,
        sizes={agent: size},
    )


def _loads(context: Context) -> Iterator[Finding]:
    for load in context.survey.loads:
        if severity := SEVERITY_OF_STATUS.get(context.survey.status(load)):
            path = max(load.startup, key=lambda item: item.tokens).path
            yield _overrun(severity, path, load.agent, load.directory, load.startup_tokens)


def _listings(context: Context) -> Iterator[Finding]:
    for agent in context.survey.agents:
        for note in agent.notes.overflows:
            yield _overrun(WARNING, note.entries[0][0], agent.name, note.directory, note.characters)


def _cuts(context: Context) -> Iterator[Finding]:
    """As the earlier files shrink, the cut moves to the last one of the chain."""
    for agent in context.survey.agents:
        for cut in (cut for cut in agent.notes.cuts if cut.later):
            severity = ERROR if cut.is_certain else WARNING
            yield Finding(severity, cut.later[-1], 1, "", "", sizes={"bytes": cut.chain_bytes})


_SEARCHES = {
    "startup-budget": _loads,
    "listing-overflow": _listings,
    "instructions-truncated": _cuts,
}
