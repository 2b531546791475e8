"""Measures what one agent sends from one directory, and compares it with our prediction."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.installed import Installed
from contextcap.agents.measure.installation import installation
from contextcap.agents.measure.parts import (
    FILE,
    FRAMING,
    LISTING,
    OVERHEAD_KINDS,
    REPOSITORY_KINDS,
    break_down,
    predicted_parts,
    total,
)
from contextcap.agents.measure.running import AgentRunner, FirstRequest
from contextcap.agents.measure.safe_copy import SafeCopy
from contextcap.repo import paths
from contextcap.results.measure import Difference, MeasuredAgent, Part, Withheld
from contextcap.wording import counted

NOT_PREDICTED, NOT_SENT, COPIES, SIZE = "not-predicted", "not-sent", "copies", "size"
WITHHELD = "withheld"

# Tokens merge across the edges of a text, and the line between it and its wrapper is not sharp.
SLACK_TOKENS = 10
SLACK_SHARE = 0.03


def measure_load(
    runner: AgentRunner,
    agent: Agent,
    directory: str,
    model: str | None = None,
    fill: Callable[[Path], object] | None = None,
    ignored: Sequence[str] = (),
) -> MeasuredAgent:
    """Raises NotMeasured. `fill` writes a repository that is trusted, in place of the safe copy.

    For an agent with a plugin, `directory` is the root, and the project is an empty one.
    """
    version = runner.version
    is_plugin = isinstance(agent, Installed)
    load = agent.cost if isinstance(agent, Installed) else agent.load(directory)
    predicted = predicted_parts(load)
    names = [part.name for part in predicted]
    copy = SafeCopy(agent.repository, runner.launcher, names, ignored, is_plugin)
    if isinstance(agent, Installed):
        sent = _with_plugin(runner, agent, fill or copy.write, model)
    else:
        sent = runner.first_request(fill or copy.write, directory, model)
    baseline = runner.baseline(directory, model)
    if baseline.model != sent.model:  # The repository chose a model, which has another prompt.
        baseline = runner.baseline(directory, sent.model)
    parts = break_down(sent, baseline, runner.launcher, copy, load, agent.library.count)

    # The agent would load an ignored file of its own, such as CLAUDE.local.md.
    own = [path for path in ignored if paths.basename(path) in agent.own_files]
    withheld: dict[str, list[str]] = {path: [] for path in (*copy.withheld, *own)}
    withheld |= copy.withheld_keys
    if is_plugin:  # The rest of the repository is no part of it.
        lacking = [*copy.withheld.intersection(names), *(one.path for one in load.startup_hooks)]
        withheld = {path: [] for path in lacking}
    predicted_tokens = total(predicted, *REPOSITORY_KINDS)
    rows = differences(parts, predicted)
    return MeasuredAgent(
        agent=agent.name,
        version=version,
        model=sent.model,
        request_tokens=sum(part.tokens for part in parts),
        overhead_tokens=total(parts, *OVERHEAD_KINDS),
        repository_tokens=total(parts, *REPOSITORY_KINDS),
        predicted_tokens=predicted_tokens,
        mcp_tokens=load.startup_tokens - predicted_tokens,
        parts=parts,
        differences=[_explained(row, load.directory, withheld) for row in rows],
        withheld=[Withheld(path=path, keys=withheld[path]) for path in sorted(withheld)],
        title=load.title,
        predicted_parts=predicted,
        has_unmeasured_servers=bool(load.unmeasured_servers),
    )


def _with_plugin(
    runner: AgentRunner, agent: Installed, fill: Callable[[Path], object], model: str | None
) -> FirstRequest:
    with tempfile.TemporaryDirectory(prefix="contextcap-") as folder:
        copy = Path(folder).resolve()
        fill(copy)
        plugin = installation(agent, copy)
        return runner.first_request(lambda root: None, paths.ROOT, model, plugin)


class Row(NamedTuple):
    """One file, one listing entry or the framing, on both sides."""

    kind: str
    name: str
    sent: list[int]
    """The tokens of each copy."""
    predicted: list[int]

    @property
    def excess(self) -> int:
        return sum(self.sent) - sum(self.predicted)

    @property
    def cause(self) -> str | None:
        """None where the two agree."""
        is_close = _is_close(sum(self.predicted), sum(self.sent))
        if self.kind == FRAMING:
            return SIZE if self.excess else None
        if not self.predicted:
            return NOT_PREDICTED
        # A file that holds only an import leaves nothing of its own to find.
        if self.kind == FILE and is_close:
            return None
        if not self.sent:
            return NOT_SENT
        if len(self.sent) != len(self.predicted):
            return COPIES
        return None if is_close else SIZE


def side_by_side(sent: list[Part], predicted: list[Part]) -> list[Row]:
    """The repository's parts: files first, then listings, then the framing."""
    rows = {(part.kind, part.name): Row(part.kind, part.name, [], []) for part in sent + predicted}
    for part in sent:
        rows[part.kind, part.name].sent.append(part.tokens)
    for part in predicted:
        rows[part.kind, part.name].predicted.append(part.tokens)
    wanted = [row for row in rows.values() if row.kind in REPOSITORY_KINDS]
    return sorted(wanted, key=lambda row: REPOSITORY_KINDS.index(row.kind))


def differences(sent: list[Part], predicted: list[Part]) -> list[Row]:
    """The framing is among them only if the totals differ by more than the others explain."""
    rows = side_by_side(sent, predicted)
    found = [row for row in rows if row.kind in (FILE, LISTING) and row.cause]
    resized = [row for row in found if row.cause == SIZE]
    if _is_in_framing(resized, total(sent, FRAMING) - total(predicted, FRAMING)):
        found = [row for row in found if row.cause != SIZE]

    explained = sum(row.excess for row in found)
    if _is_close(total(predicted, *REPOSITORY_KINDS) + explained, total(sent, *REPOSITORY_KINDS)):
        return found
    # Either the framing differs, or many entries do, each by little.
    rest = Row(FRAMING, "", [], [])
    for row in rows:
        if row.excess and row not in found:
            rest.sent.extend(row.sent)
            rest.predicted.extend(row.predicted)
    return [*found, rest]


def _is_in_framing(resized: list[Row], framing_excess: int) -> bool:
    """Whether one side merely counts as framing what the other counts with these texts."""
    excess = sum(row.excess for row in resized)
    is_one_way = abs(excess) == sum(abs(row.excess) for row in resized)
    is_offset = excess * framing_excess < 0
    return is_one_way and is_offset and abs(excess) <= abs(framing_excess) + SLACK_TOKENS


def _is_close(predicted: int, sent: int) -> bool:
    return abs(predicted - sent) <= max(SLACK_TOKENS, SLACK_SHARE * sent)


def _explained(row: Row, directory: str, withheld: dict[str, list[str]]) -> Difference:
    cause = row.cause or SIZE
    sent, predicted = sum(row.sent), sum(row.predicted)
    size = counted(sent, "token")
    verb = "listed" if row.kind == LISTING else "sent"
    if row.kind == FRAMING:
        message = f"The framing and small differences come to {size}; we predicted {predicted:,}."
    elif cause == NOT_SENT and row.name in withheld:
        cause = WITHHELD
        what = f"Part of {row.name}" if withheld[row.name] else row.name
        message = f"{what} was kept from the agent, which might have run something in it."
    elif cause == NOT_PREDICTED:
        message = f"{row.name} was {verb} ({size}), which we did not predict."
    elif cause == NOT_SENT:
        message = f"{row.name} was not {verb}; we predicted {counted(predicted, 'token')}."
    elif cause == COPIES:
        times = counted(len(row.sent), "time")
        message = f"{row.name} was {verb} {times} ({size}); we predicted {len(row.predicted)}."
    else:
        message = f"{row.name} was {verb} in {size}; we predicted {predicted:,}."
    return Difference(
        kind=row.kind,
        name=row.name or directory,
        cause=cause,
        tokens=sent,
        predicted_tokens=predicted,
        message=message,
    )
