"""A server's answers, live or saved in a file, reduced to what a snapshot keeps."""

import json
import re
from typing import Any, NamedTuple

from contextcap.mcp import SNAPSHOT_FILE
from contextcap.mcp.secrets import Secrets
from contextcap.mcp.snapshot import Recording, Snapshot, Tool
from contextcap.repository.git import MAX_FILE_BYTES, TOO_LARGE
from contextcap.text.data_files import MalformedData, parse_json

_FIELDS = {
    "name": str,
    "title": str,
    "description": str,
    "inputSchema": dict,
    "outputSchema": dict,
    "annotations": dict,
}
_ALWAYS_LOAD = "anthropic/alwaysLoad"


class BadReply(Exception):
    """The message completes "<the server or file> ...", and may still hold secrets."""


class Listing(NamedTuple):
    instructions: str | None
    """None where the answers do not say."""
    tools: list[Any]


def with_listing(
    snapshot: Snapshot, blank: Recording, listing: Listing, secrets: Secrets
) -> tuple[Snapshot, Recording]:
    """Fills in a recording and adds it, unless a check could not read the result back."""
    instructions = listing.instructions
    if instructions is None:
        earlier = snapshot.find(blank.name, blank.fingerprint, blank.configs[0])
        instructions = earlier.instructions if earlier else ""
    recording = blank._replace(
        instructions=secrets.out_of_definition(instructions),
        tools=_kept_tools(listing.tools, secrets),
    )
    snapshot = snapshot.including(recording)
    if len(snapshot.to_bytes()) > MAX_FILE_BYTES:
        raise BadReply(f"has too much to record: with it, {SNAPSHOT_FILE} {TOO_LARGE}")
    try:
        parse_json(Snapshot([recording]).to_bytes().decode())
    except MalformedData as error:
        raise BadReply(f"lists a tool that is {error}") from None
    return snapshot, recording


def _kept_tools(tools: list[Any], secrets: Secrets) -> list[Tool]:
    """Without icons and metadata, which no model sees. Raises BadReply."""
    kept: dict[str, Tool] = {}
    for tool in tools:
        if not isinstance(tool, dict) or not tool.get("name"):
            raise BadReply("lists a tool with no name")
        fields = {field: tool[field] for field in _FIELDS if tool.get(field) is not None}
        for field, value in fields.items():
            if not isinstance(value, _FIELDS[field]):
                wanted = "a string" if _FIELDS[field] is str else "an object"
                raise BadReply(f"lists a tool whose `{field}` is not {wanted}")
            fields[field] = secrets.out_of_definition(value)
        if isinstance(meta := tool.get("_meta"), dict) and meta.get(_ALWAYS_LOAD) is True:
            fields["_meta"] = {_ALWAYS_LOAD: True}
        kept[tool["name"]] = fields
    names = secrets.out_of_names(kept)
    return [fields | {"name": name} for name, fields in zip(names, kept.values(), strict=True)]


def saved_answers(text: str) -> list[Any]:
    """The results in JSON, in JSON with one reply a line, or in an event stream."""
    try:
        found = [parse_json(text)]
    except MalformedData as error:
        lines = re.findall(r"(?m)^data:(.*\S)", text) or text.split("\n")
        try:
            found = [parse_json(line) for line in lines if line.strip()]
        except MalformedData:
            raise BadReply(f"is not JSON: {error} (line {error.line})") from None
    if len(found) == 1 and isinstance(found[0], list):
        is_tool_list = all(isinstance(item, dict) and "name" in item for item in found[0])
        found = [{"tools": found[0]}] if is_tool_list else found[0]
    answers = [reply.get("result", reply) for reply in found if isinstance(reply, dict)]
    answers = [answer for answer in answers if isinstance(answer, dict)]
    for answer in answers:
        if "error" in answer:
            raise BadReply(f"holds an error, not tools: {json.dumps(answer['error'])}")
    return answers


def saved_listing(answers: list[Any]) -> Listing:
    """The pages of a `tools/list` reply in order, perhaps with an `initialize` reply."""
    pages = [answer for answer in answers if isinstance(answer.get("tools"), list)]
    if not pages:
        raise BadReply("is not a tools/list reply: it has no `tools` list")
    if pages[-1].get("nextCursor"):
        raise BadReply(
            "ends with a `nextCursor`, so the server has more tools. Save the other pages, and "
            "pass each with its own --from, in order"
        )
    texts = (answer.get("instructions") for answer in answers)
    instructions = next((text for text in texts if isinstance(text, str)), None)
    return Listing(instructions, [tool for page in pages for tool in page["tools"]])
