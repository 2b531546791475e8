"""What Claude Code itself puts into the window."""

import json
import re

from contextcap.agents.claude.transcripts.messages import NOTIFICATION, Conversation
from contextcap.agents.claude.transcripts.tools import server_of
from contextcap.transcripts.model import (
    AGENT,
    FILES,
    INSTRUCTIONS,
    MCP,
    SKILL,
    SKILLS,
    SUBAGENT,
    USER,
)
from contextcap.transcripts.records import Record
from contextcap.transcripts.thread import Thread
from contextcap.transcripts.values import all_text, mapping, mappings, string, strings, texts

_LISTED_NAME = re.compile(r"^- (\S+?)(?::? |:?$)", re.MULTILINE)
# Before rows had `rendered`, these are the attachments known to reach the model, and their text.
_TEXT_FIELDS = {
    "agent_listing_delta": "addedLines",
    "deferred_tools_delta": "addedLines",
    "diagnostics": "files",
    "edited_text_file": "snippet",
    "file": "content",
    "hook_additional_context": "content",
    "hook_success": "content",
    "invoked_skills": "skills",
    "plan_file_reference": "planContent",
    "skill_listing": "content",
    "todo_reminder": "content",
}


def take_attachment(conversation: Conversation, row: Record) -> None:
    thread = conversation.thread
    attachment = mapping(row.get("attachment"))
    kind = string(attachment.get("type"))
    if kind == "instructions":
        thread.shows_instructions = True
        for file in mappings(attachment.get("files")):
            thread.stand(INSTRUCTIONS, string(file.get("path")), string(file.get("content")))
    elif kind == "prompt_snapshot":  # Versions that write this also list the files, if any load.
        thread.shows_instructions = True
    elif kind == "nested_memory":
        text = string(mapping(attachment.get("content")).get("content"))
        thread.add(INSTRUCTIONS, string(attachment.get("path")), text)
    elif kind == "mcp_instructions_delta":
        names, blocks = (
            strings(attachment.get("addedNames")),
            strings(attachment.get("addedBlocks")),
        )
        for name, block in zip(names, blocks, strict=False):
            thread.add(MCP, name, block)
    elif kind == "queued_command":
        _take_queued(conversation, "\n".join(texts(attachment.get("prompt"))))
    else:
        _take_text(thread, kind, attachment, _text(kind, attachment, row))


def _text(kind: str, attachment: Record, row: Record) -> str:
    if "rendered" in row:
        return all_text(row["rendered"])
    if kind == "task_reminder":  # The tasks' descriptions are stored, and not sent.
        return all_text([task.get("subject") for task in mappings(attachment.get("content"))])
    return all_text(attachment.get(_TEXT_FIELDS.get(kind, "")))


def _take_queued(conversation: Conversation, text: str) -> None:
    if text.startswith(NOTIFICATION):
        conversation.take_notification(text)
    else:
        conversation.thread.add(USER, "messages", text)


def _take_text(thread: Thread, kind: str, attachment: Record, text: str) -> None:
    if kind == "skill_listing":
        thread.offer(SKILL, strings(attachment.get("names")) or _LISTED_NAME.findall(text))
        thread.add(SKILLS, "listing", text)
    elif kind == "invoked_skills":
        thread.add(SKILLS, "restored after compaction", text)
    elif kind == "agent_listing_delta":
        thread.offer(SUBAGENT, strings(attachment.get("addedTypes")))
        thread.add(AGENT, "subagent listing", text)
    elif kind in ("file", "edited_text_file"):
        thread.add(FILES, string(attachment.get("filename")), text)
    elif text and kind.startswith("hook_"):
        thread.add(AGENT, "hook output", text)
    elif text:
        thread.add(AGENT, "reminders", text)


def take_shape(thread: Thread, shape: Record) -> None:
    """The system prompt and the tools, which recent versions record when they change."""
    tools = mappings(shape.get("tools"))
    if not tools:  # A side request, such as the one for a title.
        return
    thread.stand(AGENT, "prompt", "\n".join(texts(shape.get("system"))))
    by_server: dict[str, list[Record]] = {}
    for tool in tools:
        if not tool.get("defer_loading"):
            by_server.setdefault(server_of(string(tool.get("name"))), []).append(tool)
    for server, definitions in by_server.items():
        text = json.dumps(definitions, ensure_ascii=False, separators=(",", ":"))
        if server:
            thread.stand(MCP, server, text, key=f"tools of {server}")
        else:
            thread.stand(AGENT, "tools", text)
