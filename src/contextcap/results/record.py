"""A JSON object whose fields are attributes."""

import json
from functools import cache
from types import UnionType
from typing import Any, Self, get_args, get_origin, get_type_hints


class Record:
    """A subclass only declares types, and a default of None for a field that may be absent.

    The values come from the command's own JSON, so the two cannot disagree.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        record_type: type = type(self)
        types = _declared_types(record_type)
        for name, value in fields.items():
            setattr(self, name, _converted(value, types.get(name)))

    @classmethod
    def from_json(cls, document: str) -> Self:
        return cls(json.loads(document))

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `json.loads` gives it for the command's output."""
        fields: dict[str, Any] = json.loads(json.dumps(self, default=vars))
        return fields

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


@cache
def _declared_types(record_type: type) -> dict[str, Any]:
    return get_type_hints(record_type)


def _converted(value: Any, declared: Any) -> Any:
    """An object becomes a record, unless it is declared as a dict."""
    if declared is Any or not isinstance(value, list | tuple | dict):
        return value
    if isinstance(declared, UnionType):  # `X | None`
        declared = get_args(declared)[0]
    inner = get_args(declared)[-1] if get_origin(declared) else None
    if isinstance(value, list | tuple):
        return [_converted(element, inner) for element in value]
    if get_origin(declared) is dict:
        return {key: _converted(element, inner) for key, element in value.items()}
    record_type = declared or Record
    return record_type(value)
