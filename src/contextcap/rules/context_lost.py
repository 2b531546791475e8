from collections.abc import Iterator
from functools import cached_property

from contextcap.agents.comparison import Comparison
from contextcap.agents.model import Item
from contextcap.agents.registry import AGENTS
from contextcap.agents.survey import Survey
from contextcap.agents.wording import titles, verb
from contextcap.documents import Document
from contextcap.rules.rule import CHANGE, WARNING, WHOLE_FILE, Context, Finding, Rule
from contextcap.wording import counted

DOCUMENTATION = """\
An agent stops loading a startup file whose text still loads for another, as Codex does after `git
mv AGENTS.md CLAUDE.md`.

Keep the text in AGENTS.md and import that from the others, or leave the agent out of `agents`.
"""

_MIN_SHARE = 0.5


class _Reader:
    """All the text that one agent can load today, at startup or later."""

    def __init__(self, survey: Survey, name: str) -> None:
        self._library = survey.library
        self.paths = [item.path for item in survey.agent(name).every_item if item.is_text]

    @cached_property
    def lines(self) -> set[str]:
        lines: set[str] = set()
        for path in self.paths:
            lines |= _lines_of(self._library.open(path))
        return lines


def check(context: Context) -> Iterator[Finding]:
    comparison = context.comparison
    assert comparison
    if comparison.base is comparison.head:
        return
    today = comparison.head_with_earlier_agents
    readers = {agent.name: _Reader(today, agent.name) for agent in today.agents}
    losers: dict[str, dict[str, Item]] = {}
    for name, item in _startup_texts(comparison.base):
        if _is_lost(comparison, item.path, readers[name]):
            losers.setdefault(item.path, {})[name] = item
    for path, items in losers.items():
        # A file that is lost because its importer is lost needs no finding of its own.
        if all(name in losers.get(item.via or "", ()) for name, item in items.items()):
            continue
        if home := _new_home(comparison, path, readers, items):
            yield _finding(today, path, home, items)


def _startup_texts(survey: Survey) -> Iterator[tuple[str, Item]]:
    seen = set()
    for load in survey.loads:
        for item in load.startup:
            if item.is_text and (load.agent, item.path) not in seen:
                seen.add((load.agent, item.path))
                yield load.agent, item


def _lines_of(document: Document) -> set[str]:
    """Without the lines that only import a file, which are no text to lose."""
    lines = {line.strip() for line in document.body.split("\n")}
    return {line for line in lines if line and (" " in line or not line.startswith("@"))}


def _share(text: set[str], within: set[str]) -> float:
    return sum(map(len, text & within)) / sum(map(len, text))


def _is_lost(comparison: Comparison, path: str, reader: _Reader) -> bool:
    old = comparison.base.library.open(path)
    if path in reader.paths and comparison.head.library.open(path).text == old.text:
        return False
    text = _lines_of(old)
    return bool(text) and _share(text, reader.lines) < _MIN_SHARE


def _new_home(
    comparison: Comparison, path: str, readers: dict[str, _Reader], losers: dict[str, Item]
) -> str | None:
    """The file that has most of the text, if another agent loads enough of it."""
    text = _lines_of(comparison.base.library.open(path))
    shares = {}
    for agent in comparison.head.agents:
        reader = readers[agent.name]
        if agent.name in losers or _share(text, reader.lines) < _MIN_SHARE:
            continue
        for other in reader.paths:
            shares[other] = _share(text, _lines_of(comparison.head.library.open(other)))
    return max(shares, key=shares.__getitem__, default=None)


def _finding(today: Survey, path: str, home: str, losers: dict[str, Item]) -> Finding:
    tokens = counted(max(item.tokens for item in losers.values()), "token")
    keepers = [name for name in today.agents_loading(home) if name not in losers]
    where = "it" if home == path else f"that text from {home}"
    return Finding(
        WARNING,
        home,
        WHOLE_FILE,
        f"{verb(losers, 'lose')} the instructions of {path} ({tokens}), while only "
        f"{verb(keepers, 'load')} {where}",
        f"{_way_back(path, home, losers)}. If nobody here uses {titles(losers)}, list the other "
        f"agents under {today.config.where('agents')}.",
        agents=tuple(losers),
        subject=path,
    )


def _way_back(path: str, home: str, losers: dict[str, Item]) -> str:
    if home != path:
        return f"Keep the text in {path}, and have {home} import it or link to it"
    name, item = next(iter(losers.items()))
    return f"Have {item.via or item.link or AGENTS[name].main_file} import {path} or link to it"


RULE = Rule(
    id="context-lost",
    summary="An agent loses its instructions, while another keeps the text.",
    default="in a change, warning",
    documentation=DOCUMENTATION,
    check=check,
    judges=CHANGE,
)
