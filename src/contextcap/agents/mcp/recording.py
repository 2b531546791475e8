"""Turns a server's replies, live or saved in a file, into an entry of the snapshot."""

import json
import re
from typing import Any, NamedTuple

from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.mcp.secrets import Secrets
from contextcap.agents.mcp.snapshot import Recording, Snapshot, Tool
from contextcap.documents.data import MalformedData, mapping, mappings, parse_json, setting
from contextcap.repo.files import MAX_FILE_BYTES, TOO_LARGE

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
    """What a server said of itself, before it is checked and masked."""

    instructions: str | None
    """None if the saved replies lack them. Those recorded earlier are then kept."""
    tools: list[Any]


def with_listing(
    snapshot: Snapshot, blank: Recording, listing: Listing, secrets: Secrets
) -> tuple[Snapshot, Recording]:
    """Fills in `blank` and adds it. Raises BadReply if a check could not read the result back."""
    instructions = listing.instructions
    if instructions is None:
        earlier = snapshot.find(blank.name, blank.fingerprint, blank.configs[0])
        instructions = earlier.instructions if earlier else ""
    recording = blank._replace(
        instructions=secrets.mask_definition(instructions),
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
    """Where two tools have the same name, the last is kept."""
    by_name: dict[str, Tool] = {}
    for tool in tools:
        if not isinstance(tool, dict) or not tool.get("name"):
            raise BadReply("lists a tool with no name")
        by_name[tool["name"]] = _kept_fields(tool, secrets)
    masked_names = secrets.mask_names(by_name)
    for tool, name in zip(by_name.values(), masked_names, strict=True):
        tool["name"] = name
    return list(by_name.values())


def _kept_fields(tool: Tool, secrets: Secrets) -> Tool:
    """Without icons and metadata, which no model sees."""
    kept = {}
    for field, shape in _FIELDS.items():
        value = tool.get(field)
        if value is None:
            continue
        if not isinstance(value, shape):
            wanted = "a string" if shape is str else "an object"
            raise BadReply(f"lists a tool whose `{field}` is not {wanted}")
        kept[field] = secrets.mask_definition(value)
    if setting(tool, "_meta", _ALWAYS_LOAD) is True:
        kept["_meta"] = {_ALWAYS_LOAD: True}
    return kept


def saved_answers(text: str) -> list[Any]:
    """The results in JSON, in JSON with one reply a line, or in an event stream."""
    answers = []
    for reply in mappings(_saved_replies(text)):
        answer = mapping(reply.get("result", reply))
        if "error" in answer:
            raise BadReply(f"holds an error, not tools: {json.dumps(answer['error'])}")
        answers.append(answer)
    return answers


def _saved_replies(text: str) -> list[Any]:
    """A lone array is a batch of replies, or the tools themselves."""
    values = _json_values(text)
    if len(values) != 1 or not isinstance(values[0], list):
        return values
    array: list[Any] = values[0]
    if all(isinstance(item, dict) and "name" in item for item in array):
        return [{"tools": array}]
    return array


def _json_values(text: str) -> list[Any]:
    try:
        return [parse_json(text)]
    except MalformedData as error:
        events = re.findall(r"(?m)^data:(.*\S)", text)
        lines = events or text.split("\n")
        try:
            return [parse_json(line) for line in lines if line.strip()]
        except MalformedData:
            raise BadReply(f"is not JSON: {error} (line {error.line})") from None


def saved_listing(answers: list[Any]) -> Listing:
    """The pages of a `tools/list` reply in order, perhaps with an `initialize` reply."""
    pages = [answer for answer in answers if isinstance(answer.get("tools"), list)]
    if not pages:
        raise BadReply("is not a tools/list reply: it has no `tools` list")
    if pages[-1].get("nextCursor") is not None:
        raise BadReply(
            "ends with a `nextCursor`, so the server has more tools. Save the other pages, and "
            "pass each with its own --from, in order. An empty cursor counts too: remove it if "
            "the server has no more"
        )
    tools = []
    for page in pages:
        tools.extend(page["tools"])
    for answer in answers:
        instructions = answer.get("instructions")
        if isinstance(instructions, str):
            return Listing(instructions, tools)
    return Listing(None, tools)
