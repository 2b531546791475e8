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
# A small number, a version, a duration or a size, or a word that settings often have as a value.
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
        """What a name or a position shows to be secret."""
        self._values: set[str] = set()
        """Whatever else the server is given by name."""
        self._guesses: set[str] = set()
        """What looks like a secret, or is a piece of one."""
        self._collect(words, values, inherited)

        not_settings = {value for value in self._values if not _is(_SETTING, value)}
        private = self._credentials | not_settings
        unusual = set(filter(_is_unusual, self._guesses))
        unusual_in_text = {guess for guess in unusual if not _is(_SETTING, guess)}
        keys = set(filter(_looks_like_a_key, private | unusual))
        unmistakable = {
            text for text in self._credentials | keys if not _is(_COULD_BE_A_NAME, text)
        }
        self._in_messages = _matcher(private | self._guesses)
        self._in_text = _matcher(private | unusual_in_text)
        self._in_names = _matcher(unmistakable)

    def _collect(self, words: Sequence[str], values: Pairs, inherited: Pairs) -> None:
        arguments = Masker()
        arguments.words(words)
        # `_add` judges these by their names.
        named_values = {value for _, value in arguments.pairs}
        self._search(words, except_for=named_values)
        for name, value in [*arguments.pairs, *values]:
            self._add(name, value)
        for name, value in inherited:
            # Most of a shell's variables, such as SHELL and LANG, hold text that any tool may use.
            if self._search_value(value) or _is_inherited_credential(name, value):
                self._add(name, value)

    def _search(self, words: Sequence[str], except_for: Iterable[str] = ()) -> bool:
        """Takes in the secrets within a command line, and says whether there were any."""
        certain = Masker(only_named=True)
        certain.words(words)
        likely = Masker()
        likely.words(words)
        user_names = {user for user in certain.users if _is(_COULD_BE_A_NAME, user)}
        self._credentials |= certain.found.difference(user_names, except_for)
        self._guesses |= likely.found
        return bool(certain.found or likely.found)

    def _search_value(self, value: str) -> bool:
        # As an argument, since a command's first word is never taken for a random key.
        return self._search(["env", value])

    def _add(self, name: str, value: str) -> None:
        self._search_value(value)
        if login := re.fullmatch(r"(?i)(?:bearer|basic|token) +(\S+)", value.strip()):
            self._credentials.add(login[1])
        if is_credential(name):
            self._guesses.update(re.split(r"[\s;,=]", value))
        whole_and_lines = {text.strip() for text in (value, *value.splitlines())}
        if _holds_a_credential(name):
            self._credentials |= whole_and_lines
        else:
            self._values |= whole_and_lines

    def out_of_message(self, text: str) -> str:
        without_known = self._in_messages.sub(MASK, text)
        return Masker().text(without_known)

    def out_of_names(self, names: Iterable[str]) -> list[str]:
        """Names that differ only in a secret get a number, so that they stay distinct."""
        masked = {name: self._in_names.sub(MASK, name) for name in names}
        have_collided = len(set(masked.values())) < len(masked)
        if have_collided:
            changed = sorted(name for name in masked if masked[name] != name)
            for number, name in enumerate(changed, 1):
                masked[name] += f"~{number}"
        return list(masked.values())

    def out_of_definition(self, value: Any, is_name: bool = False) -> Any:
        if isinstance(value, dict):
            masked = {}
            for key, masked_key in zip(value, self.out_of_names(value), strict=True):
                masked[masked_key] = self.out_of_definition(value[key], key in _KEYWORDS_FOR_NAMES)
            return masked
        if isinstance(value, list):
            return [self.out_of_definition(item, is_name) for item in value]
        if isinstance(value, str):
            matcher = self._in_names if is_name else self._in_text
            return matcher.sub(MASK, value)
        if type(value) is int and self._in_text.fullmatch(str(value)):
            return MASK
        return value


def _is(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.IGNORECASE) is not None


def _is_unusual(text: str) -> bool:
    return len(text) >= 8 and not _is(_ORDINARY_WORD, text)


def _looks_like_a_key(text: str) -> bool:
    return len(text) >= 16 and re.search(r"\d", text) is not None


def _holds_a_credential(name: str) -> bool:
    """API_TOKEN does. TOKEN_TTL is only about one."""
    last_word = re.split(r"[_-]", name)[-1]
    if is_credential(last_word):
        return True
    return last_word.lower() in ("pw", "pin") or name.lower().endswith("_pwd")


def _is_inherited_credential(name: str, value: str) -> bool:
    if name == "OLDPWD":  # The shell's previous directory.
        return False
    if _holds_a_credential(name):
        return True
    return is_credential(name) and len(value) >= 8


def _matcher(secrets: set[str]) -> re.Pattern[str]:
    spellings: set[str] = set()
    for secret in secrets:
        spellings.update(filter(_is_worth_masking, _spellings(secret)))
    if not spellings:
        return re.compile("(?!)")  # Matches nothing.
    longest_first = sorted(spellings, key=lambda text: (-len(text), text))
    return re.compile("|".join(map(_pattern, longest_first)))


def _spellings(secret: str) -> list[str]:
    """A server may echo it as it is, or as a URL, JSON or Python would have it."""
    in_url = quote(secret, safe="", errors="replace")
    in_json = json.dumps(secret)[1:-1]
    in_python = repr(secret)[1:-1]
    return [secret, unquote(secret), in_url, in_json, in_python]


def _is_worth_masking(text: str) -> bool:
    return len(text.strip()) >= _SHORTEST_SECRET and not _is(_SWITCH, text)


def _pattern(text: str) -> str:
    """The password `root` is not in `chroot`, nor the PIN 1000 in 10000."""
    if _is(_ORDINARY_WORD, text):
        return rf"(?<![A-Za-z_]){text}(?![A-Za-z_])"
    if text.isdigit():
        return rf"(?<!\d){text}(?!\d)"
    return re.escape(text)
