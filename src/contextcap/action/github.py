"""Talks to GitHub: a step's inputs, event, outputs and summary, and the pull request's comment."""

import http.client
import itertools
import json
import os
import secrets
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any, NamedTuple

from contextcap import __version__
from contextcap.documents.data import setting
from contextcap.errors import RunError, UsageError
from contextcap.output import terminal
from contextcap.output.github import annotation

MAX_COMMENT_BYTES = 65_400
"""Leaves room for our marker within the 65,536 characters that GitHub allows."""
_TIMEOUT_SECONDS = 30
_NEEDS_PERMISSION = (
    "The token may be read-only, as it always is for forks and Dependabot; otherwise give the job "
    "`pull-requests: write`"
)


def text_input(name: str) -> str:
    """A composite action gets no INPUT_ variables, so action.yml sets these."""
    return os.environ.get(f"CONTEXTCAP_{name.upper().replace('-', '_')}", "").strip()


def flag_input(name: str) -> bool:
    value = text_input(name)
    if value.lower() not in ("true", "false", ""):
        raise UsageError(f"the input `{name}` must be true or false, and is `{value}`")
    return value.lower() == "true"


class Event(NamedTuple):
    name: str
    payload: Any
    commit: str
    """The commit that actions/checkout takes by default."""

    @classmethod
    def current(cls) -> "Event":
        payload = None
        if path := os.environ.get("GITHUB_EVENT_PATH"):
            try:
                with open(path, "rb") as file:
                    payload = json.load(file)
            except (OSError, ValueError) as error:
                raise RunError(f"cannot read the event in {path}: {error}") from error
        name = os.environ.get("GITHUB_EVENT_NAME", "")
        commit = os.environ.get("GITHUB_SHA", "")
        return cls(name, payload, commit)

    def field(self, dotted: str) -> str:
        """A value of the payload, as text. Empty if it is missing, null or false."""
        return str(setting(self.payload, *dotted.split(".")) or "")


def annotate(level: str, message: str) -> None:
    terminal.emit(annotation(level, [message], title="contextcap") + "\n")


def set_outputs(outputs: Mapping[str, object]) -> None:
    # Random, so that no value can end its own record and begin another.
    delimiter = secrets.token_hex(16)
    records = (f"{name}<<{delimiter}\n{value}\n{delimiter}\n" for name, value in outputs.items())
    _append("GITHUB_OUTPUT", "".join(records))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "ab") as file:
            file.write(text.encode("utf-8", "backslashreplace"))


class CommentError(RunError):
    pass


class Comment:
    """The comment that starts with `marker`, whether or not it has been posted yet."""

    def __init__(self, token: str, pull_request: str, marker: str) -> None:
        self._token = token
        self._api = os.environ.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self._issues = f"/repos/{os.environ.get('GITHUB_REPOSITORY')}/issues"
        self._thread = f"{self._issues}/{pull_request}/comments"
        self._opening = f"<!-- {marker} -->\n"

    def publish(self, markdown: str, *, may_create: bool) -> None:
        if not self._token:
            raise CommentError("the input `token` is empty")
        body = self._opening + markdown
        earlier = self._find()
        if earlier is None:
            if may_create:
                self._call("POST", self._thread, {"body": body})
        elif earlier["body"].strip() != body.strip():
            self._call("PATCH", f"{self._issues}/comments/{earlier['id']}", {"body": body})

    def _find(self) -> dict[str, Any] | None:
        for page in itertools.count(1):
            comments, links = self._call("GET", f"{self._thread}?per_page=100&page={page}")
            if not isinstance(comments, list):
                raise CommentError(f"{self._api} did not answer with a list of comments")
            for comment in comments:
                if self._is_own(comment):
                    return dict(comment)
            if 'rel="next"' not in links:
                break
        return None

    def _is_own(self, comment: dict[str, Any]) -> bool:
        """Anyone can paste the marker. A person's comment is ours only if the token is theirs."""
        if not (comment.get("body") or "").startswith(self._opening.strip()):
            return False
        author = comment.get("user") or {}
        if author.get("type") != "User":
            return True
        try:
            user, _ = self._call("GET", "/user")
        except CommentError:  # A workflow's own token has no user.
            return False
        return bool(user["login"] == author["login"])

    def _call(self, method: str, path: str, fields: object = None) -> tuple[Any, str]:
        """Returns the parsed response and its Link header."""
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": f"contextcap/{__version__}",
        }
        data = json.dumps(fields).encode() if fields else None
        request = urllib.request.Request(self._api + path, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                return json.load(response), response.headers.get("Link", "")
        except urllib.error.HTTPError as error:
            with error:
                raise CommentError(_refusal(error)) from error
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise CommentError(f"no usable answer from {self._api}: {error}") from error


def _refusal(error: urllib.error.HTTPError) -> str:
    message = f"GitHub answered {error.code} {error.reason}"
    if _is_rate_limit(error):
        return f"{message}. The token is past a rate limit; a later run will post the comment"
    if error.code in (403, 404):
        return f"{message}. {_NEEDS_PERMISSION}"
    return message


def _is_rate_limit(error: urllib.error.HTTPError) -> bool:
    """GitHub reports one as 429 or as 403, and sometimes says so only in the body."""
    if error.code != 403:
        return error.code == 429
    if error.headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in error.headers:
        return True
    try:
        return b"rate limit" in error.read().lower()
    except (OSError, http.client.HTTPException):
        return False
