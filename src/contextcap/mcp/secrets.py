"""Keeps the values that a server is given out of whatever it says back.

Text loses every such value but a trivial one. A name loses only an unmistakable secret, since
filters and schemas refer to it.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote, unquote

from contextcap.mcp.redaction import MASK, Masker, is_credential

Pairs = Iterable[tuple[str, str]]

_SHORTEST_SECRET = 4
_SWITCH = r"true|false|none|null|auto|enabled?|disabled?|required|optional"
_SETTING = (
    r"-?\d{1,5}(?:\.\d{1,3}){0,2}(?:ms|[smhd]|[kmg]b)?"
    r"|trace|debug|verbose|info|notice|warn|warning|error|critical|fatal|quiet|silent"
    r"|production|prod|development|staging|test|local|default|latest|stable|always|never|strict"
    r"|read|write|read[-_]?(?:only|write)|full|basic|bearer|oauth2?|public|private|main|master"
    r"|stdio|https?|json|yaml|text|html|markdown|utf-?8|application/json|text/event-stream"
    r"|localhost|127\.0\.0\.1|0\.0\.0\.0"
)
_ORDINARY_WORD = r"[A-Za-z_]{1,10}"
_COULD_BE_A_NAME = r"[A-Za-z_-]{1,15}|.{1,7}"
_KEYWORDS_FOR_NAMES = ("type", "required", "$ref")


class Secrets:
    def __init__(self, words: Sequence[str], values: Pairs, inherited: Pairs = ()) -> None:
        """`values` are the variables and headers that the config sets or reads."""
        self._credentials: set[str] = set()
        self._values: set[str] = set()
        self._guesses: set[str] = set()
        arguments = Masker()
        arguments.words(words)
        self._search(words, except_for={value for _, value in arguments.pairs})
        for name, value in [*arguments.pairs, *values]:
            self._add(name, value)
        for name, value in inherited:
            # Most of a shell's variables, such as SHELL and LANG, hold text that any tool may use.
            if self._search(["env", value]) or _is_inherited_credential(name, value):
                self._add(name, value)
        private = {value for value in self._values if not _is(_SETTING, value)} | self._credentials
        unusual = {v for v in self._guesses if len(v) >= 8 and not _is(_ORDINARY_WORD, v)}
        keys = {v for v in private | unusual if len(v) >= 16 and re.search(r"\d", v)}
        self._in_messages = _matcher(private | self._guesses)
        self._in_text = _matcher(private | {v for v in unusual if not _is(_SETTING, v)})
        self._in_names = _matcher(
            {value for value in self._credentials | keys if not _is(_COULD_BE_A_NAME, value)}
        )

    def _search(self, words: Sequence[str], except_for: Iterable[str] = ()) -> bool:
        """Takes in the secrets within a command line, and says whether there were any."""
        certain, likely = Masker(only_named=True), Masker()
        certain.words(words)
        likely.words(words)
        users = (user for user in certain.users if _is(_COULD_BE_A_NAME, user))
        self._credentials |= certain.found.difference(users, except_for)
        self._guesses |= likely.found
        return bool(certain.found or likely.found)

    def _add(self, name: str, value: str) -> None:
        self._search(["env", value])
        pieces = {value.strip(), *map(str.strip, value.splitlines())}
        if login := re.fullmatch(r"(?i)(?:bearer|basic|token) +(\S+)", value.strip()):
            self._credentials.add(login[1])
        if is_credential(name):
            self._guesses.update(re.split(r"[\s;,=]", value))
        (self._credentials if _holds_a_credential(name) else self._values).update(pieces)

    def out_of_message(self, text: str) -> str:
        return Masker().text(self._in_messages.sub(MASK, text))

    def out_of_names(self, names: Iterable[str]) -> list[str]:
        """Names that differ only in a secret get a number, so that they stay distinct."""
        masked = {name: self._in_names.sub(MASK, name) for name in names}
        changed = sorted(name for name in masked if masked[name] != name)
        if len(set(masked.values())) < len(masked):
            masked |= {name: f"{masked[name]}~{n}" for n, name in enumerate(changed, 1)}
        return list(masked.values())

    def out_of_definition(self, value: Any, is_name: bool = False) -> Any:
        if isinstance(value, dict):
            items = (self.out_of_definition(v, k in _KEYWORDS_FOR_NAMES) for k, v in value.items())
            return dict(zip(self.out_of_names(value), items, strict=True))
        if isinstance(value, list):
            return [self.out_of_definition(item, is_name) for item in value]
        if isinstance(value, str):
            return (self._in_names if is_name else self._in_text).sub(MASK, value)
        return MASK if type(value) is int and self._in_text.fullmatch(str(value)) else value


def _is(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.IGNORECASE) is not None


def _holds_a_credential(name: str) -> bool:
    """API_TOKEN does. TOKEN_TTL is only about one."""
    last = re.split(r"[_-]", name)[-1]
    return is_credential(last) or last.lower() in ("pw", "pin") or name.lower().endswith("_pwd")


def _is_inherited_credential(name: str, value: str) -> bool:
    return name != "OLDPWD" and (
        _holds_a_credential(name) or (is_credential(name) and len(value) >= 8)
    )


def _matcher(secrets: set[str]) -> re.Pattern[str]:
    spellings = {
        spelling
        for secret in secrets
        for spelling in (
            secret,
            unquote(secret),
            quote(secret, safe="", errors="replace"),
            json.dumps(secret)[1:-1],
            repr(secret)[1:-1],
        )
        if len(spelling.strip()) >= _SHORTEST_SECRET and not _is(_SWITCH, spelling)
    }
    longest_first = sorted(spellings, key=lambda text: (-len(text), text))
    return re.compile("|".join(map(_pattern, longest_first)) or "(?!)")


def _pattern(text: str) -> str:
    """The password `root` is not in `chroot`, nor the PIN 1000 in 10000."""
    if _is(_ORDINARY_WORD, text):
        return rf"(?<![A-Za-z_]){text}(?![A-Za-z_])"
    return rf"(?<!\d){text}(?!\d)" if text.isdigit() else re.escape(text)
