"""Names a tool call for a report that may be public.

A command keeps its programs, flags and plain arguments. Whatever could be a sentence, a script or
a secret is left out, and that happens before the label is shortened.
"""

import re
from urllib.parse import urlsplit

from contextcap.mcp.redaction import MASK, Masker, is_credential
from contextcap.repository import paths
from contextcap.runs.places import Places
from contextcap.transcripts.model import Call
from contextcap.transcripts.shell import simple_commands, unquoted
from contextcap.wording import shortened

WIDTH = 60

_LEFT_OUT = "..."
_MOST_WORDS = 40
_LONGEST_WORD = 200
_PLAIN = re.compile(r"[\w./\\@~+*,:=%^<>&?#\[\]-]+")
_ASSIGNMENT = re.compile(r"(-{0,2}[\w.-]+=).+", re.DOTALL)
_FILE_NAME = re.compile(r"(?!-)[^=:]*(?:/[^=:]*|\.[a-z]{1,4})")
# Their arguments are text, and not the names of things.
_SPEAKERS = frozenset({"echo", "printf", "yes", "htpasswd", "Write-Output", "Write-Host"})
# What follows one of these is a login or a message for some common program.
_PRIVATE_FLAGS = frozenset(
    """
    -a -b -d -H -k -p -P -t -u -U -w --body --data --data-raw --header --message --pw --title
    --user --value
    """.split()  # noqa: SIM905
)
_JOINED_LOGIN = re.compile(r"(-[pPu])(?![a-z]{1,2}$).+")
_FLAG = re.compile(r"-[a-zA-Z]{1,3}|--[a-z-]*")
_RANDOM = re.compile(
    r"""(?x)
        (?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z\d]{16,}
      | [a-zA-Z\d]{8}(?:-[a-zA-Z\d]{4}){3}-[a-zA-Z\d]{12}  # A UUID.
    """
)


def call_label(call: Call, places: Places) -> str:
    if call.command:
        return shortened(command_label(call.command, places), WIDTH) or call.name
    if call.path:
        return f"{call.name} {path_label(call.path, places)}"
    return f"{call.name} {_host(call.url)}".rstrip()


def path_label(path: str, places: Places) -> str:
    shown = _RANDOM.sub(MASK, Masker().text(places.shown(path)[-_LONGEST_WORD:]))
    if len(shown) > WIDTH:
        return _LEFT_OUT + shown[len(_LEFT_OUT) - WIDTH :]
    return shown


def command_label(command: str, places: Places) -> str:
    shown: list[str] = []
    for operator, words in simple_commands(command):
        if words[0] == "cd" and not shown:
            continue
        if shown:
            shown.append(operator.replace("\n", ";"))
        shown += _masked(words[:_MOST_WORDS], places)
        if len(shown) > _MOST_WORDS:
            break
    return " ".join(shown).replace(" ; ", "; ")


def _masked(words: list[str], places: Places) -> list[str]:
    shown: list[str] = []
    previous = ""
    for word in map(unquoted, words):
        if paths.basename(previous) in _SPEAKERS:
            return [*shown, _LEFT_OUT]
        if _announces_secret(previous) or (
            _is_private_flag(previous) and not _FLAG.fullmatch(word)
        ):
            shown.append(MASK)
            if _announces_secret(previous):  # It may come a few words later.
                break
        else:
            shown.append(_word(word, places))
        previous = word
    return Masker().words(shown)


def _is_private_flag(word: str) -> bool:
    """Also at the end of a cluster, as in `-su`."""
    is_cluster = re.fullmatch(r"-[a-zA-Z]{1,6}[pu]", word) is not None
    return word in _PRIVATE_FLAGS or is_cluster


def _announces_secret(word: str) -> bool:
    """`--token` and `aws_secret_access_key` do. `auth/token.go` does not."""
    if "=" in word or (_FILE_NAME.fullmatch(word) and not word.lower().endswith(".key")):
        return False
    return word == "login" or is_credential(word[:_LONGEST_WORD])


def _word(word: str, places: Places) -> str:
    if assignment := _ASSIGNMENT.fullmatch(word):
        return assignment[1] + MASK
    if login := _JOINED_LOGIN.fullmatch(word):
        return login[1] + MASK
    if len(word) > _LONGEST_WORD or not _PLAIN.fullmatch(word):
        return _LEFT_OUT
    if "://" in word:
        return _host(word) or _LEFT_OUT
    if re.search(r"[=?]|:.*@", word):
        return _LEFT_OUT
    if paths.is_absolute(word):
        word = places.shown(word)
    return _RANDOM.sub(MASK, word)


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        # A slash in a password makes the user's name look like the host.
        return "" if "@" in parts.path else _RANDOM.sub(MASK, parts.hostname or "")
    except ValueError:
        return ""
