"""Finds the secrets in a command line, a URL or a setting by where they stand."""

import re
from collections.abc import Sequence

MASK = "***"

_CREDENTIAL = (
    r"(?:token(?!s|iz)|secret|passw(?:or)?d|passphrase|credentials?|apikey|(?-i:Key)|(?<=.)pwd"
    r"|(?<![a-z])(?:key|pat|auth|authorization|cookie|sig|signature|pass|jwt|dsn)(?![a-z]))"
)
_VALUE = (
    r"(?P<lead>[\"']?(?:(?:bearer|basic|token) +)?)"
    r"(?P<secret>(?<=\")[^\"]+|(?<=')[^']+|[^\s\"'&;]+)"
)
_NAMED = (
    rf"(?i)(?P<name>{_CREDENTIAL}(?:[\w-]{{0,40}}=|[\"']?: ?)"
    rf"|(?<!\S)-[\w-]{{0,40}}?{_CREDENTIAL} (?!-)|\bbearer ){_VALUE}"
)
_URL = r"(?<=://)(?:(?P<user>[^\s/]*)@)?(?P<host>[^\s/?#]*)(?P<path>[^\s?#]*)(?P<query>\S*)"
_ISSUED_TOKEN = (
    r"(?<![\w./-])(?:[sprn]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sbp_|AKIA|AIza|eyJ)"
    r"[\w.-]{8,}"
)
_FLAGS_WITH_PAIRS = ("-e", "--env", "-H", "--header", "--headers")
_SCRIPT_FLAG = r"-l?c|/[cC]|-e|--eval|-Command"


def is_credential(name: str) -> bool:
    return re.search(_CREDENTIAL, name, re.IGNORECASE) is not None


def _is_random(text: str, length: int) -> bool:
    runs = re.findall(rf"[A-Za-z0-9]{{{length},}}", text)
    return any(not (run.isalpha() and (run.islower() or run.istitle())) for run in runs)


class Masker:
    """Masks by position: after a credential's name, in a URL, or in the shape of a token."""

    def __init__(self, only_named: bool = False) -> None:
        self._guesses = not only_named
        self.found: set[str] = set()
        self.users: set[str] = set()
        """Those of `found` that stand before a password in a URL."""
        self.pairs: list[tuple[str, str]] = []
        """Each variable, header or flag whose value was hidden, with that value."""

    def words(self, words: Sequence[str]) -> list[str]:
        return [self._word(word, flag) for flag, word in zip(["", *words], words, strict=False)]

    def _word(self, word: str, flag: str) -> str:
        if re.fullmatch(_SCRIPT_FLAG, flag) and re.search(r"[;&|(\s]", word):
            return self.text(word)  # Hiding the rest of a script would hide what it runs.
        if re.fullmatch(r"-[\w-]+", flag) and is_credential(flag) and not word.startswith("-"):
            self.pairs.append((flag, word))
            return self._hide(word)
        name, equals, value = word.partition("=")
        if equals and re.fullmatch(r"[\w-]+", name) and is_credential(name):
            self.pairs.append((name, value))
            return f"{name}={self._hide(value)}"
        if self._guesses:
            if flag in _FLAGS_WITH_PAIRS and (pair := re.match(r"([\w-]+)(?:=|: ?)", word)):
                self.pairs.append((pair[1], word[pair.end() :]))
                return pair[0] + self._hide(word[pair.end() :])
            if flag and re.fullmatch(r"\w[\w-]*=*", word) and _is_random(word, 20):
                return self._hide(word)
        return self.text(word)

    def text(self, text: str) -> str:
        text = re.sub(_URL, self._url, text)
        text = re.sub(_NAMED, lambda m: m["name"] + m["lead"] + self._hide(m["secret"]), text)
        return re.sub(_ISSUED_TOKEN, lambda m: self._hide(m[0]), text) if self._guesses else text

    def _url(self, url: re.Match[str]) -> str:
        user, path, query = url["user"], url["path"], url["query"]
        name, _, password = (user or "").partition(":")
        if password and password != name:
            self.users.add(name)
        login = "" if user is None else ":".join(map(self._hide, user.split(":", 1))) + "@"
        if self._guesses:
            path = "/".join(map(self._segment, path.split("/")))
            query = re.sub(
                r"([?&#](?:[^=&#]*=)?)([^&#]*)", lambda m: m[1] + self._hide(m[2]), query
            )
        return login + url["host"] + path + query

    def _segment(self, segment: str) -> str:
        """Some services put the key in the path. A repository's name or a version is no key."""
        is_opaque = _is_random(segment, 12) or (
            len(segment) >= 16
            and re.fullmatch(r"[\w=-]+", segment)
            and (re.search(r"\d\D*\d", segment) or is_credential(segment))
        )
        return self._hide(segment) if is_opaque else segment

    def _hide(self, secret: str) -> str:
        is_fetched = re.match(r"\$\{\w+\}$|\$\(|`", secret)
        if secret in ("", MASK) or (self._guesses and is_fetched):
            return secret
        self.found.add(secret)
        return MASK
