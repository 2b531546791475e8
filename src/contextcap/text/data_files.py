"""YAML, JSON and TOML, read within limits and with errors that carry a line."""

import json
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

MAX_NESTING = 64
MAX_YAML_VALUES = 200_000

_TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
_JSON_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?'
_JSON_COMMENT = re.compile(rf"({_JSON_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_JSON_TRAILING_COMMA = re.compile(rf"({_JSON_STRING})|,(?=\s*+[\]}}])")


class MalformedData(ValueError):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class PastLimit(MalformedData):
    pass


def parse_yaml(text: str, *, as_text: bool = False, unique_keys: bool = False) -> Any:
    """With `as_text`, every scalar stays the string that was written."""
    import yaml

    name = "BaseLoader" if as_text else "SafeLoader"
    loader = getattr(yaml, f"C{name}", None) or getattr(yaml, name)
    try:
        _check_yaml_size(yaml.parse(text, loader))
        if unique_keys:
            _check_unique_keys(yaml.compose(text, loader))
        return yaml.load(text, loader)
    except MalformedData:
        raise
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        if "nesting depth" in str(error.problem):  # libyaml's own limit, met as it looks ahead.
            raise PastLimit(_TOO_DEEP, mark.line + 1 if mark else 1) from None
        problem = error.problem or "invalid YAML"
        if mark and "cannot start any token" in problem:
            character = text.split("\n", mark.line)[-1][mark.column : mark.column + 1]
            problem = (
                "a tab cannot indent YAML"
                if character == "\t"
                else f"a YAML value cannot start with {character}"
            )
        raise MalformedData(problem, mark.line + 1 if mark else 1) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        # PyYAML lets the errors of its value constructors through, as for the date 2026-13-01.
        raise MalformedData(str(error).partition("\n")[0]) from None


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
    seen = set()
    for key, value in node.value if node.id == "mapping" else ((None, v) for v in node.value):
        if key is not None and key.id == "scalar":
            if key.value in seen:
                raise MalformedData(f"`{key.value}` is set twice", key.start_mark.line + 1)
            seen.add(key.value)
        _check_unique_keys(value)


def parse_json(text: str, *, comments: bool = False) -> Any:
    """With `comments`, also accepts comments and trailing commas, as editors' settings do."""
    if comments:
        # Blanked, not removed, so that errors keep their lines.
        for extra in (_JSON_COMMENT, _JSON_TRAILING_COMMA):
            text = extra.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    # Measured first, because how deep the parser itself can go differs between Python versions.
    brackets = re.findall(r"[][{}]", re.sub(_JSON_STRING, "", text))
    if max(accumulate(1 if b in "[{" else -1 for b in brackets), default=0) > MAX_NESTING:
        raise PastLimit(_TOO_DEEP)
    return _parse_nested(json.loads, text)


def parse_settings_json(text: str) -> Any:
    """An agent's JSON file, which may have comments or be empty."""
    return parse_json(text, comments=True) if text.strip() else {}


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    table: dict[str, Any] = _parse_nested(tomllib.loads, text)
    return table


def _parse_nested(parse: Callable[[str], Any], text: str) -> Any:
    too_deep = PastLimit(_TOO_DEEP)
    try:
        value = parse(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        place = re.search(r":? \(?(?:at )?line (\d+),? column.*", str(error))
        problem = str(error)[: place.start()] if place else str(error)
        raise MalformedData(problem, int(place[1]) if place else 1) from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        collections = [item for item in level if isinstance(item, dict | list)]
        level = [v for c in collections for v in (c.values() if isinstance(c, dict) else c)]
    if level:
        raise too_deep
    return value
