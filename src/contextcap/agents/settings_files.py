"""What an agent accepts in its settings files, and what it silently ignores in one.

Settings can hold secrets, so no message quotes a value.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from contextcap.agents.fields import GRANTS, meant_key, respelled
from contextcap.documents.data import all_text, mapping, mappings, setting
from contextcap.documents.patterns import lazy_pattern

_LIKENESS = 0.85
_LIKENESS_OF_A_SLIP = 0.9
_LONGEST_KEY = 60
_HOME_FOLDER = lazy_pattern(r"""(?:^|[\s"'=])(?:/Users|/home|[A-Za-z]:[\\/]+Users)[\\/]+\w""")
# No agent has events for these, though people often expect them.
_WISHFUL_EVENT = lazy_pattern(
    r"(?i)(?:pre|post|before|after|on)[-_]?(?:commit|push|edit|write|save)"
)


class SettingsFile(NamedTuple):
    """A JSON or TOML file that the agent reads. Its hooks are under the key `hooks`."""

    path: str
    """Relative to a project's directory. The last name may be a pattern."""
    keys: tuple[str, ...] = ()
    """Keys that are worth telling from a misspelling, with dots for nesting. It has others too."""
    paths: tuple[str, ...] = ()
    """Keys under which files are named, in a file that a team shares."""
    misplaced: Mapping[str, str] = MappingProxyType({})
    """Top-level keys that do nothing here, each with where it belongs."""
    events: tuple[str, ...] = ()
    """Everything that may stand directly under `hooks`."""
    groups_hooks: bool = False
    """Whether an event lists groups, each with `hooks` of its own, and not the commands."""
    tools: tuple[str, ...] = ()
    """Names that the `matcher` of a tool's event has to spell exactly."""

    @property
    def holds_only_hooks(self) -> bool:
        return self.keys == ("hooks",)


class UnreadFile(NamedTuple):
    """A likely place for some settings, where the agent does not look."""

    path: str
    key: str
    """The top-level key that shows what it is meant for."""
    belongs_in: str


class Ignored(NamedTuple):
    """A setting that does nothing."""

    keys: tuple[str, ...]
    """The strings that lead to it in the file, of which the last is at fault."""
    cause: str
    """Completes "<agent> ..."."""
    advice: str
    correction: str | None = None
    """What to write in place of the last of `keys`, where there is no doubt."""
    is_certain: bool = True


def ignored_in(
    values: dict[str, Any], file: SettingsFile, foreign_events: Collection[str]
) -> Iterator[Ignored]:
    """`foreign_events` are the hook events of all agents."""
    for key, value in values.items():
        if key in file.misplaced:
            yield Ignored((key,), f"ignores `{key}` here", f"It belongs {file.misplaced[key]}.")
        elif key in file.events and mappings(value):
            yield Ignored((key,), f"ignores `{key}` here", "It belongs under `hooks`.")
    yield from _misspelt(values, file.keys)
    yield from on_one_machine(values, file.paths)
    if not file.events:
        return

    hooks = values.get("hooks")
    if isinstance(hooks, list) and hooks:
        yield Ignored(("hooks",), "takes no list for `hooks`", "Key the hooks by their events.")
    hooks = mapping(hooks)
    for event, entries in hooks.items():
        if event in file.events:
            yield from _in_event(event, entries, file)
        elif entries and isinstance(entries, list | dict):
            yield _unknown_event(event, hooks, file, foreign_events)


def _misspelt(values: dict[str, Any], known: tuple[str, ...]) -> Iterator[Ignored]:
    names_by_holder: dict[tuple[str, ...], list[str]] = {}
    for dotted in known:
        *above, name = dotted.split(".")
        names_by_holder.setdefault(tuple(above), []).append(name)
    for steps, names in names_by_holder.items():
        holder = mapping(setting(values, *steps))
        for key in holder:
            if meant := meant_key(key, names):
                cause = f"has no setting `{'.'.join((*steps, key))}`"
                correction = None if meant in holder or meant in GRANTS else meant
                yield Ignored((*steps, key), cause, f"Write `{meant}`.", correction)


def on_one_machine(values: dict[str, Any], naming_files: Collection[str]) -> Iterator[Ignored]:
    for dotted in naming_files:
        keys = tuple(dotted.split("."))
        if _HOME_FOLDER.search(all_text(setting(values, *keys))):
            cause = f"finds nothing on other machines: `{dotted}` names one person's home folder"
            yield Ignored(keys, cause, "Keep what it names in the repository, and use that path.")


def _unknown_event(
    event: str, hooks: dict[str, Any], file: SettingsFile, foreign_events: Collection[str]
) -> Ignored:
    from difflib import get_close_matches

    keys = ("hooks", event)
    cause = f"has no hook event `{event}`, so these hooks never run"
    if meant := respelled(event, file.events):
        return Ignored(keys, cause, f"Write `{meant}`.", None if meant in hooks else meant)
    if event in foreign_events:
        return Ignored(keys, cause, "That is another agent's event. Use one of this agent's.")
    written = event[:_LONGEST_KEY]
    if close := get_close_matches(written, file.events, cutoff=_LIKENESS):
        # Only a slip of a letter, towards one event alone, has one right answer.
        is_slip = close == get_close_matches(written, close[:1], cutoff=_LIKENESS_OF_A_SLIP)
        correction = close[0] if is_slip and close[0] not in hooks else None
        return Ignored(keys, cause, f"Did you mean `{close[0]}`?", correction)
    if _WISHFUL_EVENT.fullmatch(event):
        return Ignored(keys, cause, "Use the event before or after a tool call, with a matcher.")
    cause = f"is not known to have a hook event `{event}`"
    return Ignored(keys, cause, "Check it against the agent's documentation.", is_certain=False)


def _in_event(event: str, entries: object, file: SettingsFile) -> Iterator[Ignored]:
    groups = mappings(entries) if file.groups_hooks else []
    if any("command" in group and "hooks" not in group for group in groups):
        cause = f"skips a command that stands directly under `{event}`"
        yield Ignored(("hooks", event), cause, "Put it in a `hooks` list, beside the `matcher`.")
    if "Tool" not in event:
        return
    matchers = [group["matcher"] for group in groups if isinstance(group.get("matcher"), str)]
    for matcher in dict.fromkeys(matchers):
        if ignored := _in_matcher(event, matcher, file.tools):
            yield ignored


def _in_matcher(event: str, matcher: str, tools: tuple[str, ...]) -> Ignored | None:
    keys = ("hooks", event, matcher)
    call = re.fullmatch(r"(\w+)\(\w[^()|]*\)", matcher)
    if call and call[1] in tools:
        cause = f"matches a hook against the tool's name alone, so `{call[1]}(...)` never matches"
        return Ignored(keys, cause, f"Match `{call[1]}`, and test its arguments in the hook.")
    by_lowercase = {tool.lower(): tool for tool in tools}
    names = matcher.split("|")
    corrected = [by_lowercase.get(name.lower(), name) for name in names]
    # `Bash|bash` serves two agents.
    missed = [meant for meant in corrected if meant not in names]
    if not missed:
        return None
    cause = f"matches tools by their exact names, so this hook does not run for {missed[0]}"
    return Ignored(keys, cause, f"Write `{missed[0]}`.", "|".join(corrected))
