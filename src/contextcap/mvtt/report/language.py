"""One language's wording of the report."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from contextcap.mvtt.model import Fields, Remark
from contextcap.mvtt.phrases import fields_of, fill


class Language(NamedTuple):
    words: Mapping[str, str]
    remarks: Mapping[str, tuple[str, str]]
    units: Mapping[str, tuple[str, str]]
    comma: str
    full_stop: str
    quoted: Callable[[str], str] = str
    """How the format shows text from the repository."""

    def say(self, key: str, **fields: str | int | list[str]) -> str:
        return self._fill(self.words[key], fields)

    def remark(self, remark: Remark) -> str:
        phrase = self.full_stop.join(self.remarks[remark.kind]).rstrip()
        return self._fill(phrase, fields_of(remark))

    def _fill(self, phrase: str, fields: Fields) -> str:
        return fill(phrase, fields, self.units, self.comma, self.quoted)
