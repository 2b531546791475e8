"""Reads Copilot CLI's events, which its log and `copilot -p --output-format json` both hold."""

import os
import re
from typing import ClassVar

from contextcap.documents.data import all_text, mapping
from contextcap.runs.readers.records import Record, number, optional_number, string
from contextcap.runs.readers.transcript import Log, find_file, home_folder
from contextcap.runs.shell import shell_call
from contextcap.runs.thread import COMMAND, SKILL, Call, Count, Kind, Request, Thread

_FAMILIES = frozenset(
    """
    abort assistant command external_tool hook model permission result session skill subagent
    system tool user
    """.split()  # noqa: SIM905
)
_INSTRUCTION = re.compile(r"<custom_instruction>.*?</custom_instruction>", re.DOTALL)
_LISTING = re.compile(r"<available_skills>.*?</available_skills>", re.DOTALL)
_EXIT_CODE = re.compile(r"exit code (-?\d+)>\s*\Z")
_BACKGROUND_ID = re.compile(r"agent_id: ([\w-]+)")


class CopilotLog(Log):
    agent = "copilot"
    how_to_hide: ClassVar = {
        "skill": "set `disable-model-invocation: true` in its frontmatter",
        "mcp": "launch Copilot with `--disable-mcp-server {name}`",
    }

    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self.is_stream = True  # Only the log has `session.start`.
        self._requests: dict[tuple[str, str], Request] = {}
        self._usage: dict[tuple[str, str], Record] = {}
        self._in_background: set[str] = set()
        self._awaited: dict[str, str] = {}
        self._skills: dict[str, str] = {}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        family, dot, _ = string(record.get("type")).partition(".")
        return bool(dot) and family in _FAMILIES and isinstance(record.get("data"), dict)

    def take(self, record: Record, line: int) -> bool:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        key = string(data.get("parentToolCallId") or record.get("agentId"))
        thread = self.child(key) if key else self.main
        thread.line = line
        if kind == "assistant.message":
            self._take_reply(thread, key, data, string(record.get("timestamp")))
        elif kind in ("session.usage_record", "assistant.usage"):
            usage = mapping(data.get("usage")) or data
            self._usage[key, string(usage.get("apiCallId"))] = usage
        elif kind == "tool.execution_start":
            self._take_call(thread, data)
        elif kind == "tool.execution_complete":
            self._take_result(thread, data)
        elif kind == "subagent.completed":
            if handoff := self.main.handoff_with(string(data.get("toolCallId"))):
                handoff.tool_calls = number(data.get("totalToolCalls"))
        elif kind == "session.start":
            self._take_start(data)
        elif kind == "result":
            self.session = string(record.get("sessionId"))
        else:
            _take_context(thread, kind, data)
        return kind.partition(".")[0] in _FAMILIES

    def _take_start(self, data: Record) -> None:
        self.is_stream = False
        self.session = string(data.get("sessionId"))
        self.directory = string(mapping(data.get("context")).get("cwd"))
        self.version = string(data.get("copilotVersion"))
        self.started = string(data.get("startTime"))

    def _take_reply(self, thread: Thread, key: str, data: Record, time: str) -> None:
        request_id = string(data.get("apiCallId") or data.get("messageId"))
        if (key, request_id) not in self._requests:
            self._requests[key, request_id] = thread.request(request_id, time)
        thread.add(Kind.ASSISTANT, "messages", string(data.get("content")))

    def _take_call(self, thread: Thread, data: Record) -> None:
        call_id, name = string(data.get("toolCallId")), string(data.get("toolName"))
        arguments = mapping(data.get("arguments"))
        call = _describe_call(name, arguments, string(data.get("mcpServerName")))
        thread.call(call_id, call, all_text(data.get("arguments")))
        if name == "task":
            thread.hand_off(call_id, string(arguments.get("agent_type")))
            if arguments.get("mode") == "background":
                self._in_background.add(call_id)
        elif name == "skill":
            self._skills[call_id] = string(arguments.get("skill"))
        elif name == "read_agent":
            self._awaited[call_id] = string(arguments.get("agent_id"))

    def _take_result(self, thread: Thread, data: Record) -> None:
        call_id = string(data.get("toolCallId"))
        call = thread.answered(call_id)
        is_error = data.get("success") is False
        text = string(mapping(data.get("result")).get("content")) or all_text(data.get("error"))
        if self.is_stream and not is_error:  # A stream has no `skill.invoked` event.
            thread.use(SKILL, self._skills.pop(call_id, ""))
        handoff = thread.handoff_with(self._awaited.pop(call_id, call_id))
        if handoff is None:
            if exit_code := _EXIT_CODE.search(text):
                call.failed = exit_code[1] != "0"
            thread.result(call, text, is_error)
            return
        thread.hand_back(handoff, text)
        if is_error:
            handoff.is_refused = call.name == "task"
        elif call_id not in self._in_background:
            thread.note_answer(handoff, text)
        elif started := _BACKGROUND_ID.search(text):
            handoff.child_id = started[1]

    def finish(self) -> None:
        """Only recent versions log the size of a request."""
        for key, request in self._requests.items():
            usage = self._usage.get(key, {})
            request.tokens = number(usage.get("inputTokens"))
            request.cached = optional_number(usage.get("cacheReadTokens"))

    @classmethod
    def folders(cls) -> list[str]:
        return [os.path.join(home_folder("COPILOT_HOME", ".copilot"), "session-state")]

    @classmethod
    def of_session(cls, session: str) -> str | None:
        return find_file(cls.folders(), "{}/events.jsonl", session)


def _take_context(thread: Thread, kind: str, data: Record) -> None:
    text = string(data.get("transformedContent") or data.get("content"))
    if kind == "user.message":
        thread.add(Kind.USER, "messages", text)
        if typed := re.match(r"/([\w:-]+)", string(data.get("content"))):
            thread.use(COMMAND, typed[1])
    elif kind == "system.message":
        _take_prompt(thread, text)
    elif kind == "system.notification":
        path = string(mapping(data.get("kind")).get("sourcePath"))
        if path:
            thread.add(Kind.INSTRUCTIONS, path, text)
        else:
            thread.add(Kind.AGENT, "reminders", text)
    elif kind == "skill.invoked":
        thread.use(SKILL, string(data.get("name")))
        thread.add(Kind.SKILLS, string(data.get("name")), text)
    elif kind == "session.compaction_complete" and data.get("success"):
        thread.compact()
        thread.add(Kind.SUMMARIES, "summary", string(data.get("summaryContent")))
    elif kind in ("session.shutdown", "session.compaction_start", "session.usage_info"):
        parts = ("systemTokens", "conversationTokens", "toolDefinitionsTokens")
        tokens = number(data.get("currentTokens")) or sum(number(data.get(p)) for p in parts)
        thread.client_tokens = max(thread.client_tokens, tokens)


def _take_prompt(thread: Thread, text: str) -> None:
    """The system prompt holds the instruction files' text, without their names."""
    thread.pin(Kind.INSTRUCTIONS, "custom instructions", "".join(_INSTRUCTION.findall(text)))
    text = _INSTRUCTION.sub("", text)
    listing = "".join(_LISTING.findall(text))
    thread.pin(Kind.SKILLS, "listing", listing)
    thread.pin(Kind.AGENT, "prompt", _LISTING.sub("", text))


def _describe_call(name: str, arguments: Record, server: str) -> Call:
    if server:
        return Call(name, servers=(server,))
    if name in ("bash", "powershell"):
        return shell_call(name, string(arguments.get("command")))
    path = string(arguments.get("path"))
    if path and name == "view":
        return Call(name, path=path, reads=(path,), has_range=bool(arguments.get("view_range")))
    if path and name in ("create", "edit"):
        return Call(name, path=path, writes=(path,))
    return Call(name, path=path, url=string(arguments.get("url")))
