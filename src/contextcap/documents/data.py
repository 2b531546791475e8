"""Parses YAML, JSON and TOML within limits, and reads settings of any shape from the result."""

import contextlib
import json
import re
from collections.abc import Callable
from typing import Any

from contextcap.documents.patterns import lazy_pattern

MAX_NESTING = 64
MAX_YAML_VALUES = 200_000

_TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
_KEY_AND_NO_BREAK_SPACE = lazy_pattern(r" *(?:- )?[\w-]+:\xa0")
_JSON_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?'


_LARGEST_NUMBER = 1e15


class MalformedData(ValueError):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class PastLimit(MalformedData):
    pass


def parse_yaml(text: str, *, as_text: bool = False, unique_keys: bool = False) -> Any:
    """With `as_text`, every scalar stays the string that was written."""
    import yaml

    # The loaders written in C are much faster, but not every build of PyYAML has them.
    if as_text:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    else:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_yaml_size(yaml.parse(text, loader))
        if unique_keys:
            _check_unique_keys(yaml.compose(text, loader))
        return yaml.load(text, loader)
    except MalformedData:
        raise
    except yaml.MarkedYAMLError as error:
        raise _explain_yaml_error(error, text) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        # PyYAML lets the errors of its value constructors through, as for the date 2026-13-01.
        raise MalformedData(str(error).partition("\n")[0]) from None


def parse_json(text: str) -> Any:
    # Measured first, because how deep the parser itself can go differs between Python versions.
    depth = 0
    for bracket in re.findall(r"[][{}]", re.sub(_JSON_STRING, "", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            raise PastLimit(_TOO_DEEP)
    return _parse_within_limits(json.loads, text)


def parse_settings_json(text: str) -> Any:
    """An agent's JSON file, which may have comments and trailing commas, or be empty."""
    if not text.strip():
        return {}
    # rapidjson is slow to import, and most files are plain JSON. Only it refuses half a character.
    if "\\ud" not in text.lower():
        with contextlib.suppress(MalformedData):
            return parse_json(text)
    import rapidjson

    decoder = rapidjson.Decoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS)
    return _parse_within_limits(decoder, text)


def require_strict_json(text: str) -> None:
    """For a text that `parse_settings_json` accepts, and an agent that forgives nothing."""
    try:
        parse_json(text if text.strip() else "{}")
    except MalformedData as error:
        raise MalformedData("JSON allows no comment and no trailing comma", error.line) from None


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    table: dict[str, Any] = _parse_within_limits(tomllib.loads, text)
    return table


def setting(settings: object, *keys: str) -> Any:
    """The value at a path of keys, or None where the shape is different."""
    for key in keys:
        if not isinstance(settings, dict):
            return None
        settings = settings.get(key)
    return settings


def strings(value: object) -> list[str]:
    """A setting that is one string or a list of them."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    return []


def mapping(value: object) -> dict[str, Any]:
    """Empty for a value of another shape."""
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    """The mappings in a list. Empty for a value of another shape."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def all_text(value: object) -> str:
    """Every string in a nested value. It is much quicker than JSON, and nearly as long."""
    found = []
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict):
            waiting.extend(value.values())
        elif isinstance(value, list):
            waiting.extend(value)
    return "\n".join(reversed(found))


def number(value: object, default: float) -> float:
    """A setting that is a count or a fraction, perhaps written as text."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return default
    try:
        parsed = float(value)
    except (ValueError, OverflowError):
        return default
    if 0 <= parsed < _LARGEST_NUMBER:
        return parsed
    return default


def _explain_yaml_error(error: Any, text: str) -> MalformedData:
    problem = error.problem or "invalid YAML"
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else 1
    if "nesting depth" in problem:  # libyaml's own limit, met as it looks ahead.
        return PastLimit(_TOO_DEEP, line)
    # YAML takes such a key for text, so it complains only on a later line.
    lines_so_far = text.split("\n")[:line]
    for number, written in enumerate(lines_so_far, 1):
        if _KEY_AND_NO_BREAK_SPACE.match(written):
            return MalformedData("a no-break space follows the colon; use a plain space", number)
    if mark and "cannot start any token" in problem:
        from_line = text.split("\n", mark.line)[-1]
        character = from_line[mark.column : mark.column + 1]
        if character == "\t":
            return MalformedData("a tab cannot indent YAML", line)
        return MalformedData(f"a YAML value cannot start with {character}", line)
    return MalformedData(problem, line)


def _check_yaml_size(events: Any) -> None:
    """Counts values as if aliases were expanded, before anything is built."""
    import yaml

    total = 0
    anchors: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total))
            anchors[event.anchor] = MAX_YAML_VALUES  # An alias to it from inside never ends.
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            anchors[anchor] = total - before
        elif isinstance(event, yaml.AliasEvent):
            total += anchors.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = 1 + len(event.value) // 100
            total += anchors[event.anchor]
        if len(open_collections) > MAX_NESTING:
            raise PastLimit(_TOO_DEEP, line)
        if total > MAX_YAML_VALUES:
            raise PastLimit(f"more than {MAX_YAML_VALUES:,} values once aliases expand", line)


def _check_unique_keys(node: Any) -> None:
    """YAML keeps the last of two equal keys, which would drop settings in silence."""
    if node is None or node.id == "scalar":
        return
    if node.id == "sequence":
        for item in node.value:
            _check_unique_keys(item)
        return
    seen = set()
    for key, value in node.value:
        if key.id == "scalar":
            if key.value in seen:
                raise MalformedData(f"`{key.value}` is set twice", key.start_mark.line + 1)
            seen.add(key.value)
        _check_unique_keys(value)


def _parse_within_limits(parse: Callable[[str], Any], text: str) -> Any:
    try:
        value = parse(text)
    except RecursionError:
        raise PastLimit(_TOO_DEEP) from None
    except ValueError as error:
        raise _explain_error(str(error), text) from None
    _check_nesting(value)
    return value


def _explain_error(message: str, text: str) -> MalformedData:
    """Parts the problem from its place: a line from json and tomllib, a byte from rapidjson."""
    if place := re.fullmatch(r"Parse error at offset (\d+): (.*?)\.?", message):
        before = text.encode()[: int(place[1])]
        return MalformedData(place[2], before.count(b"\n") + 1)
    if place := re.search(r":? \(?(?:at )?line (\d+),? column.*", message):
        return MalformedData(message[: place.start()], int(place[1]))
    return MalformedData(message)


def _check_nesting(value: object, depth: int = 0) -> None:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return
    if depth >= MAX_NESTING:
        raise PastLimit(_TOO_DEEP)
    for item in value:
        _check_nesting(item, depth + 1)
