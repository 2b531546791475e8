"""The JSON objects in a transcript, one at a time, whatever the file's layout and compression.

No format is a stable interface, so readers take each field through `string`, `number` and the like,
which give an empty value for a field of the wrong type.
"""

import contextlib
import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from contextcap.documents.data import mappings
from contextcap.errors import UsageError

STANDARD_INPUT = "-"

Record = dict[str, Any]
Numbered = tuple[int, Record]
"""A record, after the number of the line on which it starts."""

_GZIP = b"\x1f\x8b"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_DECODER = json.JSONDecoder()


class NoTranscript(UsageError):
    """The file cannot be read, or no agent wrote it."""


class Records:
    def __init__(self, path: str) -> None:
        self.path = path
        self.broken = 0
        """Lines that hold no whole JSON object."""
        self.damage = ""
        """Why decompression ended early, if it did."""

    def __iter__(self) -> Iterator[Numbered]:
        try:
            with contextlib.ExitStack() as stack:
                yield from self._parse(self._lines(stack))
        except OSError as error:
            raise NoTranscript(f"cannot read {self.path}: {error.strerror or error}") from None

    def _lines(self, stack: contextlib.ExitStack) -> Iterator[str]:
        stream: Any = sys.stdin.buffer if self.path == STANDARD_INPUT else None
        if stream is None:
            stream = stack.enter_context(open(self.path, "rb"))  # noqa: SIM115
        stream, damage = _decompressed(stream)
        try:
            # PowerShell's `>` saves a stream as UTF-16.
            encoding = json.detect_encoding(stream.peek(4)[:4])
            text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
            stack.callback(text.detach)  # Standard input is not ours to close.
            yield from iter(text.readline, "")
        except damage as error:
            self.damage = str(error)
            self.broken += 1

    def _parse(self, lines: Iterable[str]) -> Iterator[Numbered]:
        numbered: Iterator[tuple[int, str]] = enumerate(lines, 1)
        first = next((pair for pair in numbered if pair[1].strip()), None)
        if first is None:
            return
        numbered = chain([first], numbered)
        if first[1].strip() in ("[", "{"):
            numbered = _indented_objects(numbered)
        for number, text in numbered:
            try:
                value = _DECODER.decode(text)
            except (ValueError, RecursionError):
                value = self._salvage(text)
            if type(value) is dict:
                yield number, value
            elif type(value) is list:
                yield from self._objects_in(number, value)
            else:
                self.broken += 1

    def _objects_in(self, number: int, values: list[Any]) -> Iterator[Numbered]:
        for value in values:
            if isinstance(value, dict):
                yield number, value
            else:
                self.broken += 1

    def _salvage(self, text: str) -> list[Any]:
        """Two writers can put their records on one line, and an array can be cut off."""
        values = []
        position = 0
        while position < len(text):
            if text[position] in " \t\r\n\0\ufeff[],":
                position += 1
                continue
            try:
                value, position = _DECODER.raw_decode(text, position)
            except (ValueError, RecursionError):
                value = None
            values.append(value)
            if not isinstance(value, dict):
                break
        return values


def string(value: Any) -> str:
    return value if type(value) is str else ""


def number(value: Any) -> int:
    if type(value) is float and value.is_integer():  # As some tools write JSON.
        value = int(value)
    return value if type(value) is int and value > 0 else 0


def optional_number(value: Any) -> int | None:
    """For a figure whose absence is not the same as zero."""
    return None if value is None else number(value)


def texts(content: Any) -> list[str]:
    """The text in a message's content, which is a string or a list of parts. Images have none."""
    if type(content) is str:
        return [content]
    return [part["text"] for part in mappings(content) if type(part.get("text")) is str]


def _decompressed(stream: Any) -> tuple[Any, tuple[type[Exception], ...]]:
    """The plain bytes, and the errors by which they may end early."""
    opening = stream.peek(4)
    if opening.startswith(_GZIP):
        return gzip.GzipFile(fileobj=stream), (EOFError, zlib.error, gzip.BadGzipFile)
    if opening.startswith(_ZSTANDARD):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.ZstdFile(stream), (EOFError, zstd.ZstdError)
    return stream, ()


def _indented_objects(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Each outermost object's text. It ends at the first brace that is indented like its own."""
    for number, line in lines:
        if line.strip() != "{":
            yield number, line
            continue
        closing = line[: line.index("{")] + "}"
        parts = [line]
        for _, inner in lines:
            parts.append(inner)
            if inner.startswith(closing):
                break
        yield number, "".join(parts).rstrip().removesuffix(",")
