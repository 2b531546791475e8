"""Finds the secrets in a command line, a URL or a setting by where they stand."""

import re
from collections.abc import Sequence
from itertools import pairwise

MASK = "***"

# The patterns stay text until they are used, since most checks need none of them.
_CREDENTIAL = r"""(?x:
    token(?!s|iz)  # Not max-tokens or tokenizer.
  | secret | passw(?:or)?d | passphrase | credentials? | apikey
  | (?-i:Key)  # accessKey, but not monkey.
  | (?<=.)pwd  # MYSQL_PWD, but not the shell's PWD.
  | (?<![a-z])(?:key|pat|auth|authorization|cookie|sig|signature|pass|jwt|dsn)(?![a-z])
)"""
_NAMED_SECRET = rf"""(?ix)
    (?P<name>
        {_CREDENTIAL}(?:[\w-]{{0,40}}=|["']?:[ ]?)  # API_KEY= or "apiKey":
      | (?<!\S)-[\w-]{{0,40}}?{_CREDENTIAL}[ ](?!-)  # --api-key, unless another flag follows.
      | \bbearer[ ]
    )
    (?P<lead>["']?(?:(?:bearer|basic|token)[ ]+)?)
    (?P<secret>(?<=")[^"]+|(?<=')[^']+|[^\s"'&;]+)  # Up to the closing quote, or one word.
"""
_URL = r"""(?x)
    (?<=://)
    (?:(?P<login>[^\s/]*)@)?
    (?P<host>[^\s/?#]*)
    (?P<path>[^\s?#]*)
    (?P<query>\S*)
"""
_QUERY_PARAMETER = r"(?P<name>[?&#](?:[^=&#]*=)?)(?P<value>[^&#]*)"
# How the tokens of well-known services begin: OpenAI, Stripe, GitHub, Slack, AWS, any JWT.
_ISSUED_TOKEN = (
    r"(?<![\w./-])(?:[sprn]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sbp_|AKIA|AIza|eyJ)"
    r"[\w.-]{8,}"
)
_FLAGS_WITH_PAIRS = ("-e", "--env", "-H", "--header", "--headers")
# What follows is a script: sh -c, cmd /c, node -e, pwsh -Command.
_SCRIPT_FLAG = r"-l?c|/[cC]|-e|--eval|-Command"
# ${NAME}, $(command) or `command` says where a secret comes from, and is none itself.
_FETCHED = r"\$\{\w+\}$|\$\(|`"


def is_credential(name: str) -> bool:
    return re.search(_CREDENTIAL, name, re.IGNORECASE) is not None


def _is_random(text: str, length: int) -> bool:
    """Whether it has so many letters and digits in a row that do not read as a word."""
    for stretch in re.findall(rf"[A-Za-z0-9]{{{length},}}", text):
        is_word = stretch.isalpha() and (stretch.islower() or stretch.istitle())
        if not is_word:
            return True
    return False


def _is_key_in_path(segment: str) -> bool:
    """Some services put the key in the path. A repository's name or a version is no key."""
    if _is_random(segment, 12):
        return True
    if len(segment) < 16 or not re.fullmatch(r"[\w=-]+", segment):
        return False
    has_two_digits = re.search(r"\d\D*\d", segment) is not None
    return has_two_digits or is_credential(segment)


class Masker:
    """Masks by position: after a credential's name, in a URL, or in the shape of a token."""

    def __init__(self, only_named: bool = False) -> None:
        """With `only_named`, what merely looks like a secret is left as it is."""
        self._may_guess = not only_named
        self.found: set[str] = set()
        self.users: set[str] = set()
        """Those of `found` that stand before a password in a URL."""
        self.pairs: list[tuple[str, str]] = []
        """Each variable, header or flag whose value was hidden, with that value."""

    def words(self, words: Sequence[str]) -> list[str]:
        return [self._word(word, previous) for previous, word in pairwise(["", *words])]

    def _word(self, word: str, previous: str) -> str:
        if re.fullmatch(_SCRIPT_FLAG, previous) and re.search(r"[;&|(\s]", word):
            return self.text(word)  # Hiding the rest of a script would hide what it runs.
        follows_credential_flag = re.fullmatch(r"-[\w-]+", previous) and is_credential(previous)
        if follows_credential_flag and not word.startswith("-"):
            return self._hide_value(previous, word)
        name, equals, value = word.partition("=")
        if equals and re.fullmatch(r"[\w-]+", name) and is_credential(name):
            return f"{name}={self._hide_value(name, value)}"
        if not self._may_guess:
            return self.text(word)

        label = re.match(r"(?P<name>[\w-]+)(?:=|: ?)", word)
        if label and previous in _FLAGS_WITH_PAIRS:
            return label[0] + self._hide_value(label["name"], word[label.end() :])
        is_bare_argument = previous and re.fullmatch(r"\w[\w-]*=*", word)
        if is_bare_argument and _is_random(word, 20):
            return self._hide(word)
        return self.text(word)

    def text(self, text: str) -> str:
        text = re.sub(_URL, self._url, text)
        text = re.sub(_NAMED_SECRET, self._named_secret, text)
        if self._may_guess:
            text = re.sub(_ISSUED_TOKEN, lambda token: self._hide(token[0]), text)
        return text

    def _named_secret(self, found: re.Match[str]) -> str:
        return found["name"] + found["lead"] + self._hide(found["secret"])

    def _url(self, url: re.Match[str]) -> str:
        login = ""
        if url["login"] is not None:
            login = self._login(url["login"]) + "@"
        path = url["path"]
        query = url["query"]
        if self._may_guess:
            path = "/".join(map(self._path_segment, path.split("/")))
            query = re.sub(_QUERY_PARAMETER, self._query_parameter, query)
        return login + url["host"] + path + query

    def _login(self, login: str) -> str:
        user, colon, password = login.partition(":")
        if password and password != user:
            self.users.add(user)
        return self._hide(user) + colon + self._hide(password)

    def _path_segment(self, segment: str) -> str:
        if _is_key_in_path(segment):
            return self._hide(segment)
        return segment

    def _query_parameter(self, parameter: re.Match[str]) -> str:
        return parameter["name"] + self._hide(parameter["value"])

    def _hide_value(self, name: str, value: str) -> str:
        self.pairs.append((name, value))
        return self._hide(value)

    def _hide(self, secret: str) -> str:
        if secret in ("", MASK):
            return secret
        if self._may_guess and re.match(_FETCHED, secret):
            return secret
        self.found.add(secret)
        return MASK
