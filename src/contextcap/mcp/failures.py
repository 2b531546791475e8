"""Says why a server gave no tools, in words that hold no secret."""

import httpx2
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from pydantic import ValidationError

from contextcap.mcp.replies import BadReply
from contextcap.mcp.secrets import Secrets
from contextcap.mcp.supervisor import MARK
from contextcap.wording import shortened

_LINES_QUOTED = 5
_WIDTH_QUOTED = 300


class Evidence:
    """With neither an `error` nor a `stray` message, the time ran out."""

    def __init__(self, timeout: float, is_local: bool) -> None:
        self.timeout = timeout
        self.is_local = is_local
        self.error: BaseException | None = None
        self.stray: Exception | None = None
        """Why something that the server sent was no MCP message."""
        self.http_status = 0
        self.stderr = ""


def stray_line(error: Exception) -> str | None:
    """The text that the SDK could not read as JSON, if that is the error."""
    fault = error.errors()[0] if isinstance(error, ValidationError) else None
    return str(fault["input"]) if fault and fault["type"] == "json_invalid" else None


def explain(evidence: Evidence, secrets: Secrets) -> str:
    """One sentence, then the end of the server's standard error on lines of its own."""
    stderr, _, ending = evidence.stderr.partition(MARK)
    lines = [line for line in secrets.out_of_message(stderr).splitlines() if line.strip()]
    quoted = [f"stderr: {shortened(line, _WIDTH_QUOTED)}" for line in lines[-_LINES_QUOTED:]]
    return "\n".join([_cause(evidence, ending, secrets), *quoted])


def _cause(evidence: Evidence, ending: str, secrets: Secrets) -> str:
    def quote(text: object) -> str:
        # Masked before it is cut, or the start of a secret would survive.
        return shortened(" ".join(secrets.out_of_message(str(text)).split()), _WIDTH_QUOTED)

    if evidence.http_status in (401, 403):
        return (
            f"answered HTTP {evidence.http_status}: it needs a login. Set its credentials, or save "
            "its tools/list reply and pass that with --from"
        )
    if evidence.http_status >= 400:
        return f"answered HTTP {evidence.http_status}"
    if isinstance(evidence.stray, ValidationError):
        sent = stray_line(evidence.stray)
        advice = ". A stdio server must log to standard error" * evidence.is_local
        text = f": `{quote(sent)}`" if sent else ""
        return f"printed output that is not an MCP message{text}{advice}"
    error = evidence.stray or evidence.error
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if error is None:
        return f"timed out after {evidence.timeout:g} s. If it is only slow, raise --timeout"
    if isinstance(error, ConnectionClosedError):
        if ending.startswith("could not"):
            return ending
        return f"{ending or 'closed the connection'} before it listed its tools"
    if isinstance(error, BadReply):
        return str(error)
    if isinstance(error, MCPError):
        return f"answered with error {error.code}: {quote(error.message)}"
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        return f"sent a reply that breaks the protocol: {quote(place)}: {quote(fault['msg'])}"
    if isinstance(error, OSError) and evidence.is_local:
        return f"could not be started: {error.strerror}"
    verb = "could not be reached" if isinstance(error, httpx2.RequestError) else "failed"
    return f"{verb}: {quote(error) or type(error).__name__}"
