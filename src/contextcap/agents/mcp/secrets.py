"""Keeps the values that a server is given out of whatever it says back.

Any argument, variable or header may be a secret, so all but trivial ones are masked in messages and
descriptions. In the name of a tool or a field, only a credential or a key is masked, since filters
and schemas refer to those names.
"""

import base64
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from contextcap.agents.mcp.fingerprint import MASK, Masker, is_credential

Pairs = Iterable[tuple[str, str]]

_SHORTEST_SECRET = 4
_SWITCH = r"[01]|on|off|yes|no|true|false|none|null|auto|enabled?|disabled?|required|optional"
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
_COULD_BE_A_NAME = r"[A-Za-z_-]{1,15}|.{1,3}"
_KEY = r"(?<![\w-])(?=[\w-]*\d)[\w-]{16,}"
_FLAG = r"-[a-z]|--[a-z-]*"
# app:password, or app/password@db. Without the host, that would be a path.
_LOGIN = r"[\w.-]+(?::|/(?=.*@))(?P<password>[^/]+?)(?:@[^@]*)?"
_SEPARATORS = r"""[\s/\\:;,=@&?#|"'`$(){}<>\[\]]+"""
_KEYWORDS_FOR_NAMES = ("type", "required", "$ref")


class Secrets:
    def __init__(self, arguments: Sequence[str], values: Pairs, inherited: Pairs = ()) -> None:
        """`values` are the variables and headers that the config sets or reads."""
        self._credentials: set[str] = set()
        """What a name or a position shows to be secret."""
        self._values: set[str] = set()
        """Whatever else the server is given."""
        self._pieces: set[str] = set()
        """Parts of those, which a server may take apart: `app/password@db`."""
        values, inherited = list(values), list(inherited)
        self._collect(arguments, values, inherited)

        values_in_text = {value for value in self._values if len(value) >= _SHORTEST_SECRET}
        pieces = {piece for piece in self._pieces if len(piece) >= _SHORTEST_SECRET}
        unusual = {piece for piece in pieces if not _is(_ORDINARY_WORD, piece)}
        keys = set(filter(_looks_like_a_key, self._values | unusual))
        public = _public_text(arguments, [*values, *inherited])
        long_enough = {text for text in self._credentials if len(text) >= _SHORTEST_SECRET}
        hidden = {text for text in long_enough if text not in public}
        self._in_names = _matcher(hidden | keys, in_names=True)
        self._in_messages = _matcher(self._credentials | self._values | pieces)
        self._in_text = _matcher(self._credentials | values_in_text | unusual)

    def _collect(self, arguments: Sequence[str], values: Pairs, inherited: Pairs) -> None:
        named = self._search(arguments).pairs
        for name, value in [*named, *values]:
            self._add(name, value)
        for argument in set(arguments).difference(value for _, value in named):
            self._add_argument(argument)
        for name, value in inherited:
            # Most of a shell's variables, such as SHELL and LANG, hold text that any tool may use.
            self._pieces.update(re.findall(_KEY, value))
            if _is_inherited_credential(name, value):
                self._add(name, value)
            elif (within := self._search([value])).found:
                self._values.add(value)
                self._credentials.update(found for _, found in within.pairs)

    def _search(self, words: Sequence[str]) -> Masker:
        """Notes the credentials inside `words`. Named values are left to `_add`, in `.pairs`."""
        masker = Masker()
        masker.words(words)
        user_names = {user for user in masker.users if _is(_COULD_BE_A_NAME, user)}
        self._credentials |= masker.found.difference(
            user_names, (value for _, value in masker.pairs)
        )
        return masker

    def _add_argument(self, argument: str) -> None:
        if pair := re.fullmatch(r"([\w-]+)(?:=|: )(.*[^=].*)", argument, re.DOTALL):
            self._add(pair[1], pair[2])
            if not re.fullmatch(r"[A-Z_]+", pair[1]):  # A description may name a variable.
                self._pieces.update(_pieces(pair[1]))
        elif argument.isdigit() or not (_is(_FLAG, argument) or _is(_SETTING, argument)):
            self._values.add(argument.strip())
            self._pieces.update(_pieces(argument))
        if login := re.fullmatch(_LOGIN, argument):
            self._values.update(_pieces(login["password"]))
        if re.match(r"-\w.", argument):  # A value can be joined to its flag: -ppassword.
            self._values.add(argument[2:])

    def _add(self, name: str, value: str) -> None:
        self._credentials.update(found for _, found in self._search([value]).pairs)
        if login := re.fullmatch(r"(?i)(?:bearer|basic|token) +(\S+)", value.strip()):
            self._credentials.add(login[1])
        whole_and_lines = {text.strip() for text in (value, *value.splitlines())}
        if _holds_a_credential(name):
            self._credentials |= whole_and_lines
        else:
            self._values.update(text for text in whole_and_lines if not _is(_SETTING, text))
        self._pieces.update(_pieces(value))

    def mask_message(self, text: str) -> str:
        """Also masks whatever looks like a key, since a server may print one from elsewhere."""
        without_known = self._in_names.sub(MASK, self._in_messages.sub(MASK, text))
        return re.sub(_KEY, MASK, Masker().text(without_known))

    def mask_names(self, names: Iterable[str]) -> list[str]:
        """Names that differ only in a secret get a number, so that they stay distinct."""
        masked = {name: self._in_names.sub(MASK, name) for name in names}
        have_collided = len(set(masked.values())) < len(masked)
        if have_collided:
            changed = sorted(name for name in masked if masked[name] != name)
            for number, name in enumerate(changed, 1):
                masked[name] += f"~{number}"
        return list(masked.values())

    def mask_definition(self, value: Any, is_name: bool = False) -> Any:
        """Masks the keys and values of any JSON, for the snapshot."""
        if isinstance(value, dict):
            masked = {}
            for key, masked_key in zip(value, self.mask_names(value), strict=True):
                masked[masked_key] = self.mask_definition(value[key], key in _KEYWORDS_FOR_NAMES)
            return masked
        if isinstance(value, list):
            return [self.mask_definition(item, is_name) for item in value]
        if isinstance(value, str):
            text = value if is_name else self._in_text.sub(MASK, value)
            return self._in_names.sub(MASK, text)
        if type(value) is int and self._in_text.fullmatch(str(value)):
            return MASK
        return value


def _is(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.IGNORECASE) is not None


def _pieces(value: str) -> list[str]:
    pieces = [] if _is(_SETTING, value) else re.split(_SEPARATORS, value)
    return [piece for piece in pieces if not (_is(_FLAG, piece) or _is(_SETTING, piece))]


def _public_text(arguments: Sequence[str], variables: list[tuple[str, str]]) -> str:
    """What a config says that is never a secret: the names of variables, and schemes of URLs.

    With POSTGRES_PASSWORD=postgres, the tool `postgres_query` says no more than the variable's
    name does. To mask the word there would give the password away.
    """
    given = " ".join([*arguments, *(value for _, value in variables)])
    schemes = re.findall(r"\b([a-z]{1,20})://", given)
    return " ".join([*schemes, *(name.lower() for name, _ in variables)])


def _looks_like_a_key(text: str) -> bool:
    return len(text) >= 16 and re.search(r"\d", text) is not None


def _holds_a_credential(name: str) -> bool:
    """By the name's last word: true for API_TOKEN, and false for TOKEN_TTL."""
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


def _matcher(secrets: set[str], *, in_names: bool = False) -> re.Pattern[str]:
    spellings: set[str] = set()
    for secret in secrets:
        has_content = len(secret) >= _SHORTEST_SECRET or re.search(r"\w", secret)
        if has_content and not _is(_SWITCH, secret):
            spellings.update(_spellings(secret))
    if not spellings:
        return re.compile("(?!)")  # Matches nothing.
    longest_first = sorted(spellings, key=lambda text: (-len(text), text))
    return re.compile("|".join(_pattern(text, in_names) for text in longest_first))


def _spellings(secret: str) -> list[str]:
    """A server may echo it as it is, or as a URL, JSON, Python, Base64 or hex would have it."""
    data = secret.encode(errors="replace")
    spellings = [secret, unquote(secret), quote(data, safe=""), quote_plus(data)]
    spellings += [json.dumps(secret)[1:-1], repr(secret)[1:-1]]
    if len(secret) >= _SHORTEST_SECRET:
        encoded = (base64.b64encode(data), base64.urlsafe_b64encode(data))
        spellings += [data.hex(), *(text.decode().rstrip("=") for text in encoded)]
    if not _is(_COULD_BE_A_NAME, secret):
        spellings += [secret.lower(), secret.upper()]
    return spellings


def _pattern(text: str, in_names: bool) -> str:
    """A short secret must stand alone: `root` does not match in `chroot`, nor 1000 in 10000."""
    if len(text) < _SHORTEST_SECRET:
        return rf"(?<!\w){re.escape(text)}(?!\w)"
    if _is(_ORDINARY_WORD, text):
        letter = "[A-Za-z]" if in_names else "[A-Za-z_]"  # `query_hazel` is two words.
        return rf"(?<!{letter}){text}(?!{letter})"
    if text.isdigit():
        return rf"(?<!\d){text}(?!\d)"
    return re.escape(text)
