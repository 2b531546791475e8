"""The base of every result type: a JSON object whose fields are attributes."""

import json
from collections.abc import Collection
from functools import cache
from types import UnionType
from typing import Any, ClassVar, Self, dataclass_transform, get_args, get_origin, get_type_hints


@dataclass_transform(kw_only_default=True)
class Record:
    """A subclass declares its fields in the order of the JSON, and is built with keywords.

    A field with the default None is left out of the JSON unless it is given. Dataclasses cannot
    tell that from null, and defining them would slow every run.
    """

    not_in_json: ClassVar[Collection[str]] = ()
    """Fields that only other formats or Python callers read."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        record_type: type = cls
        types = _declared_types(record_type)
        return cls(**{name: _converted(value, types.get(name)) for name, value in fields.items()})

    @classmethod
    def from_json(cls, document: str) -> Self:
        return cls.from_dict(json.loads(document))

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `json.loads` gives it for the command's output."""
        given = vars(self)
        record_type: type = type(self)
        # In the declared order, followed by any field that is given and not declared.
        fields = {name: None for name in _declared_names(record_type) if name in given} | given
        for name in self.not_in_json:
            fields.pop(name, None)
        for name, value in fields.items():
            if isinstance(value, _NESTED):
                fields[name] = _plain(value)
        return fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other.as_dict() == self.as_dict()

    def __repr__(self) -> str:
        shown = [name for name in vars(self) if name not in self.not_in_json]
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in shown)
        return f"{type(self).__name__}({fields})"


_NESTED = (Record, list, tuple, dict)


@cache
def _declared_names(record_type: type) -> list[str]:
    names: list[str] = []
    for ancestor in reversed(record_type.__mro__[:-1]):
        names += ancestor.__annotations__
    return names


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, list | tuple):
        return [_plain(element) for element in value]
    if isinstance(value, dict):
        return {key: _plain(element) for key, element in value.items()}
    return value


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
    return record_type.from_dict(value)
