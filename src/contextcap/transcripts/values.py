"""No format is a stable interface, so a field of another type counts as absent."""

from typing import Any


def string(value: Any) -> str:
    return value if type(value) is str else ""


def number(value: Any) -> int:
    if type(value) is float and value.is_integer():  # As some tools write JSON.
        value = int(value)
    return value if type(value) is int and value > 0 else 0


def mapping(value: Any) -> dict[str, Any]:
    return value if type(value) is dict else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    if type(value) is not list:
        return []
    return [element for element in value if type(element) is dict]


def strings(value: Any) -> list[str]:
    if type(value) is not list:
        return []
    return [element for element in value if type(element) is str]


def texts(content: Any) -> list[str]:
    """The text in a message's content, which is a string or a list of parts. Images have none."""
    if type(content) is str:
        return [content]
    return [part["text"] for part in mappings(content) if type(part.get("text")) is str]


def all_text(value: Any) -> str:
    """Every string in a nested value. It is much quicker than JSON, and nearly as long."""
    found = []
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if type(value) is str:
            found.append(value)
        elif type(value) is dict:
            waiting.extend(value.values())
        elif type(value) is list:
            waiting.extend(value)
    return "\n".join(reversed(found))
