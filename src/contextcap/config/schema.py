"""Checks data against the shipped JSON Schemas, and words the first fault for a person."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from contextcap.errors import UsageError
from contextcap.wording import listed, shortened

_TYPE_NAMES = {
    "object": "a mapping",
    "array": "a list",
    "integer": "a whole number",
    "string": "text",
    "boolean": "true or false",
    "null": "empty",
}


class Fault(NamedTuple):
    keys: tuple[Any, ...]
    problem: str


def _dotted(keys: tuple[Any, ...]) -> str:
    """Such as `overrides[0].files`."""
    text = ""
    for key in keys:
        text += f"[{key}]" if isinstance(key, int) else f".{key}"
    return text.removeprefix(".")


def load_schema(name: str) -> dict[str, Any]:
    from importlib.resources import files

    text = files("contextcap.schemas").joinpath(f"{name}.schema.json").read_text("utf-8")
    schema: dict[str, Any] = json.loads(text)
    return schema


def nearest(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(word[:100], list(choices), n=1, cutoff=0)[0]


def first_fault(schema_name: str, value: object) -> Fault | None:
    return fault_against(load_schema(schema_name), value)


def fault_against(schema: dict[str, Any], value: object) -> Fault | None:
    """Imports jsonschema, which is slow: call it behind the cache on the path of a check."""
    from jsonschema import Draft202012Validator

    error: Any = next(Draft202012Validator(schema).iter_errors(value), None)
    if error is None:
        return None
    keys = tuple(error.absolute_path)
    if error.validator == "additionalProperties":
        return _unknown_key(keys, error)
    subject = f"`{_dotted(keys)}`" if keys else "the top level"
    return Fault(keys, subject + _what_is_wrong(error))


def _unknown_key(keys: tuple[Any, ...], error: Any) -> Fault:
    known = error.schema.get("properties", {})
    key = str(next(key for key in error.instance if key not in known))
    problem = f"unknown key `{key}`"
    if known:
        problem += f"; did you mean `{nearest(key, known)}`?"
    return Fault((*keys, key), problem)


def _what_is_wrong(error: Any) -> str:
    """The rest of a sentence that starts with the value's name."""
    wanted = error.validator_value
    actual = "empty" if error.instance is None else shortened(repr(error.instance), 60)
    if error.validator == "type":
        types = [wanted] if isinstance(wanted, str) else wanted
        names = [_TYPE_NAMES.get(name, name) for name in types]
        return f" must be {listed(names, 'or')}, not {actual}"
    if error.validator == "enum":
        names = [choice for choice in wanted if isinstance(choice, str)]
        return f" must be {listed(names, 'or')}, not {actual}"
    if error.validator == "pattern" and "description" in error.schema:
        return f" cannot be {actual}. {error.schema['description']}"
    return f": {shortened(error.message, 200)}"


def require_format(
    path: str, document: object, schema_name: str, version: int, way_out: str
) -> None:
    """Raises UsageError unless a stored file is whole and of a version that this release knows."""
    found = document.get("version") if isinstance(document, dict) else None
    if isinstance(found, int) and found > version:
        raise UsageError(
            f"{path} has format version {found}, from a newer contextcap. Upgrade contextcap. "
            f"Otherwise: {way_out}"
        )
    if fault := first_fault(schema_name, document):
        stop = "" if fault.problem.endswith("?") else "."
        raise UsageError(f"{path} is damaged: {fault.problem}{stop} {way_out}")
