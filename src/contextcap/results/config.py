"""The result of `contextcap.effective_config`."""

from typing import Any

from contextcap.results.record import Record


class Setting(Record):
    key: str
    value: Any
    origin: str


class ConfigResult(Record):
    schema_version: int
    files: list[str]
    settings: list[Setting]
