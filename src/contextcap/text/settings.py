"""Values from another program's settings, which can have any shape."""

from typing import Any

_LARGEST_NUMBER = 1e15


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
