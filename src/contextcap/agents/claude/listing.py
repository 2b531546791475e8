"""The listing of skills, commands and subagents, and how Claude Code keeps it within its budget."""

from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.claude.models import window_in_characters
from contextcap.agents.claude.settings import Settings
from contextcap.agents.model import Item
from contextcap.agents.notes import ListingSize, Overflow
from contextcap.documents.data import number, setting

_FIRST_DROPPED_CHARACTERS = 134
"""The descriptions of `init` and `security-review`, which an overflow drops before any other."""
BUILT_IN_SUBAGENT_TOKENS = {
    "claude": 33,
    "Explore": 111,
    "general-purpose": 61,
    "Plan": 71,
    "statusline-setup": 26,
}
BUILT_IN_STYLE_TOKENS = {"Concise": 324, "Explanatory": 213, "Learning": 1008, "Proactive": 285}

_DEFAULT_SHARE = 0.01
_CONSEQUENCE = "lists some skills by name alone"


class Size(NamedTuple):
    characters: int
    tokens: int


# What Claude Code lists of its own accord, as measured in 2.1.358.
BUILT_IN_SKILLS = {
    "claude-api": Size(1187, 326),
    "code-review": Size(1076, 258),
    "dataviz": Size(1448, 328),
    "fewer-permission-prompts": Size(192, 39),
    "init": Size(68, 16),
    "keybindings-help": Size(249, 57),
    "loop": Size(345, 91),
    "plugin-authoring": Size(276, 67),
    "run": Size(369, 82),
    "security-review": Size(91, 17),
    "simplify": Size(189, 42),
    "update-config": Size(708, 152),
    "workflow-authoring": Size(253, 50),
}


class Entry(NamedTuple):
    """One line of the listing."""

    key: str
    """The name that it is invoked by. Of several with one key, one is listed."""
    line: str
    name_only: str = ""
    """What an overflow leaves. A subagent has none: those are outside the budget."""
    rank: int = 0
    """Where its kind stands in the listing. The lower rank wins a name, and is shortened last."""


class _Fitting(NamedTuple):
    listed: list[Item]
    settings: Settings
    shown: dict[Item, Item]
    overflows: list[Overflow]


class ClaudeListing:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.entries: dict[Item, Entry] = {}
        self._last: _Fitting | None = None

    def add(self, file: Item, entry: Entry) -> Item:
        item = file.listed(self._agent.library.count(entry.line))
        self.entries[item] = entry
        return item

    def fitted(self, items: list[Item], launch: str, settings: Settings) -> list[Item]:
        """`items` without the entries that a nearer one replaces, and within the budget."""
        listed = [item for item in items if item.is_listing]
        overflows = self._agent.notes.overflows
        last = self._last
        # Most launch directories have the same listing as the one before.
        if last and last.listed == listed and last.settings == settings:
            overflows += [overflow._replace(directory=launch) for overflow in last.overflows]
        else:
            earlier = len(overflows)
            shown = self._shown(listed, launch, settings)
            last = self._last = _Fitting(listed, settings, shown, overflows[earlier:])
        shown = last.shown
        return [shown.get(item, item) for item in items if item in shown or not item.is_listing]

    def _shown(self, listed: list[Item], launch: str, settings: Settings) -> dict[Item, Item]:
        skills: dict[str, Item] = {}
        subagents: dict[str, Item] = {}
        for item in sorted(listed, key=self._precedence):
            by_key = subagents if item.kind == "subagent-listing" else skills
            by_key.setdefault(self.entries[item].key, item)
        shown = {item: item for item in subagents.values()}
        return shown | self._within_budget(skills, launch, settings)

    def _precedence(self, item: Item) -> tuple[int, int, str]:
        """By rank, then the nearest directory first, then by name."""
        home, is_in_project, _ = item.found_at.partition(".claude/")
        depth = home.count("/") if is_in_project else 0
        entry = self.entries[item]
        return entry.rank, -depth, entry.key.casefold()

    def _within_budget(
        self, skills: dict[str, Item], launch: str, settings: Settings
    ) -> dict[Item, Item]:
        """Every name is listed. Then each description, in order, is added if it still fits."""
        shown = {item: item for item in skills.values()}
        sizes = {item: len(self.entries[item].line) for item in shown}
        total, limit = sum(sizes.values()), self._room(set(skills), settings)
        self._agent.notes.listing = ListingSize(total, limit)
        if total <= limit:
            return shown
        entries = [(item.path, size) for item, size in sizes.items()]
        self._agent.notes.add_overflow(launch, total, limit, entries, _CONSEQUENCE)

        room = limit - sum(len(self.entries[item].name_only) for item in shown)
        if not self._agent.config.sets_limit(self._agent.name, "listing_characters"):
            room += _FIRST_DROPPED_CHARACTERS
        for item, size in sizes.items():
            entry = self.entries[item]
            description = size - len(entry.name_only)
            if description <= room:
                room -= description
            else:
                shown[item] = item._replace(cost=self._agent.library.count(entry.name_only))
                self.entries.setdefault(shown[item], entry)
        return shown

    def _room(self, names: set[str], settings: Settings) -> int:
        """The characters that the built-in skills leave."""
        share = number(settings.get("skillListingBudgetFraction"), _DEFAULT_SHARE)
        budget = window_in_characters(self._agent.config, settings) * share
        budget = number(setting(settings, "env", "SLASH_COMMAND_TOOL_CHAR_BUDGET"), budget)
        for name, built_in in BUILT_IN_SKILLS.items():
            if name not in names:
                budget -= built_in.characters
        return self._agent.limit("listing_characters", max(round(budget), 0))
