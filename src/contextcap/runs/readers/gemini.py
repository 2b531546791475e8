"""Reads Gemini CLI's chat files, and what `gemini -p` prints as JSON."""

import os
import re
from collections.abc import Sequence
from hashlib import sha256
from typing import ClassVar

from contextcap.documents.data import all_text, mapping, mappings
from contextcap.repo.files import read_if_on_disk
from contextcap.runs.readers.records import Record, number, optional_number, string, texts
from contextcap.runs.readers.transcript import Log, Transcript, find_file, home_folder
from contextcap.runs.shell import shell_call
from contextcap.runs.thread import (
    SKILL,
    Call,
    Compaction,
    Count,
    Kind,
    Piece,
    Request,
    SubagentCall,
    Thread,
)

_CONTEXT_FILE = re.compile(
    r"^--- Context from: ([^\n]+) ---\n(.*?)^--- End of Context from: ", re.MULTILINE | re.DOTALL
)
_DISCOVERED = "--- Newly Discovered Project Context ---"
_WORKSPACE = re.compile(r"Workspace Directories:\*\*\n +- ([^\n]+)")
_EXIT_CODE = re.compile(r"(?m)^Exit Code: -?[1-9]")
_RANGE_FIELDS = ("offset", "limit", "start_line", "end_line")
_ID_IN_NAME = 8


class GeminiLog(Log):
    agent = "gemini"
    how_to_hide: ClassVar = {
        "skill": "add `{name}` to `skills.disabled` in .gemini/settings.json",
        "subagent": "set `agents.overrides.{name}.enabled` to false in .gemini/settings.json",
        "mcp": "add `{name}` to `mcp.excluded` in .gemini/settings.json",
    }
    how_to_compact = "lower `model.compressionThreshold` in .gemini/settings.json"
    inlines_imports = True

    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self._tools = _Tools(self.main)
        self._project_hash = ""
        self._history: dict[str, dict[str, list[Piece]]] = {}
        """The pieces that each message has added so far, by its id and then by part."""
        self._replies: dict[str, Request] = {}
        self._counted: set[str] = set()
        self._calls: set[tuple[str, str]] = set()
        self._results: dict[str, Piece] = {}
        self._summaries: set[int] = set()

    @classmethod
    def recognises(cls, record: Record) -> bool:
        if "sessionId" in record and "projectHash" in record:
            return True
        return record.get("type") == "gemini" and "id" in record  # The message type.

    def take(self, record: Record, line: int) -> bool:
        self.main.line = line
        if "$set" in record:
            changes = mapping(record["$set"])
            if "messages" in changes:
                self._replace_history(mappings(changes["messages"]))
        elif "$rewindTo" in record:
            self._rewind(string(record["$rewindTo"]))
        elif "projectHash" in record:
            self._take_header(record)
        elif "id" in record:
            return self._take_message(record)
        else:
            return False
        return True

    def _take_header(self, header: Record) -> None:
        self.session = string(header.get("sessionId"))
        self.started = self.started or string(header.get("startTime"))
        self._project_hash = string(header["projectHash"])
        project, _, below = os.path.abspath(self.path).rpartition(f"{os.sep}chats{os.sep}")
        if header.get("kind") == "subagent":
            self.parent_session = os.path.dirname(below)
        marker = os.path.join(project, ".project_root")
        if project and os.path.isfile(marker):
            written = read_if_on_disk(marker) or b""
            self.directory = written.decode(errors="replace").partition("\n")[0].strip()
        for message in mappings(header.get("messages")):
            self._take_message(message)

    def launched_in(self, candidates: Sequence[str]) -> str:
        for directory in candidates:
            if sha256(os.fsencode(directory)).hexdigest() == self._project_hash:
                return directory
        return self.directory

    def _replace_history(self, messages: list[Record]) -> None:
        """Drops the text that the new history lacks. Its requests were paid for, and stay."""
        kept = {string(message.get("id")) for message in messages}
        self._forget([message_id for message_id in self._history if message_id not in kept])
        for message in messages:
            self._take_message(message)

    def _rewind(self, message_id: str) -> None:
        order = list(self._history)
        if message_id in self._history:
            self._forget(order[order.index(message_id) :])

    def _forget(self, message_ids: list[str]) -> None:
        for message_id in message_ids:
            for pieces in self._history.pop(message_id).values():
                self.main.drop(pieces)

    def _take_message(self, message: Record) -> bool:
        """A message is written again whenever it grows."""
        kind, message_id = message.get("type"), string(message.get("id"))
        parts = self._history.setdefault(message_id, {})
        if kind not in ("user", "gemini"):
            return kind in ("info", "warning", "error")
        text = "\n".join(texts(message.get("content")))
        if kind == "user":
            if text and "text" not in parts:
                parts["text"] = self._take_user_text(text)
            self._take_results(message.get("content"), parts)
            return True
        self._note_request(message_id, message)
        if text and "text" not in parts:
            parts["text"] = [self.main.add(Kind.ASSISTANT, "messages", text)]
        for call in mappings(message.get("toolCalls")):
            self._take_call(call, parts)
        return True

    def _note_request(self, message_id: str, message: Record) -> None:
        if message_id not in self._replies:
            self._replies[message_id] = Request(self.main.tick(), self.main.line, 0, message_id)
        tokens = mapping(message.get("tokens"))
        if not tokens:
            return
        request = self._replies[message_id]
        request.tokens = number(tokens.get("input")) or request.tokens
        request.cached = optional_number(tokens.get("cached"))
        request.time = string(message.get("timestamp"))
        if message_id not in self._counted:
            self._counted.add(message_id)
            self.main.requests.append(request)

    def _take_user_text(self, text: str) -> list[Piece]:
        thread = self.main
        if text.startswith("<session_context>"):
            return self._take_context(text)
        if "<state_snapshot>" not in text or "</state_snapshot>" not in text:
            return [thread.add(Kind.USER, "messages", text)]
        if hash(text) not in self._summaries:
            self._summaries.add(hash(text))
            thread.compactions.append(Compaction(thread.tick(), thread.line))
        return [thread.add(Kind.SUMMARIES, "summary", text)]

    def _take_context(self, text: str) -> list[Piece]:
        if workspace := _WORKSPACE.search(text):
            self.directory = self.directory or workspace[1]
        files = _CONTEXT_FILE.findall(text)
        self.main.shows_instructions |= bool(files)
        # It is sent with every request, whatever the recorded history says.
        self.main.pin(Kind.AGENT, "workspace listing", _CONTEXT_FILE.sub("", text))
        for path, content in files:
            self.main.pin(Kind.INSTRUCTIONS, path, content)
        return []

    def _take_call(self, call: Record, parts: dict[str, list[Piece]]) -> None:
        call_id, name = string(call.get("id")), string(call.get("name"))
        if (call_id, name) not in self._calls:
            self._calls.add((call_id, name))
            parts[f"call {call_id}"] = [self._tools.call(call_id, name, mapping(call.get("args")))]
        self._tools.settle(call_id, call.get("status"), string(call.get("agentId")))
        self._take_results(call.get("result"), parts, call_id)

    def _take_results(self, content: object, parts: dict[str, list[Piece]], own: str = "") -> None:
        """The log has each result twice: with its call, and in the next message."""
        for part in mappings(content):
            reply = mapping(part.get("functionResponse"))
            call_id = own or string(reply.get("id"))
            known = self._results.get(call_id)
            if not reply or (known and known.dropped is None):
                continue
            response = mapping(reply.get("response"))
            pieces = self._tools.result(call_id, all_text(response), "error" in response)
            parts[f"result {call_id}"] = pieces
            self._results[call_id] = pieces[0]

    def finish(self) -> None:
        self.main.requests.sort(key=lambda request: request.tick)

    def child_file(self, handoff: SubagentCall) -> str | None:
        return find_file([os.path.dirname(self.path)], "*/{}.json*", handoff.child_id)

    @classmethod
    def folders(cls) -> list[str]:
        return [os.path.join(home_folder("GEMINI_CLI_HOME", ""), ".gemini", "tmp")]

    @classmethod
    def of_session(cls, session: str) -> str | None:
        return find_file(cls.folders(), "*/chats/session-*-{}.json*", session[:_ID_IN_NAME])

    @classmethod
    def is_log(cls, path: str) -> bool:
        return f"{os.sep}chats{os.sep}" in path and ".json" in os.path.basename(path)


class GeminiStream(Transcript):
    agent = "gemini"
    is_stream = True

    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self._tools = _Tools(self.main)

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return "session_id" in record and (record.get("type") == "init" or "stats" in record)

    def take(self, record: Record, line: int) -> bool:
        self.main.line = line
        kind, call_id = record.get("type"), string(record.get("tool_id"))
        if self.recognises(record):
            self.session = string(record["session_id"])
            self.started = string(record.get("timestamp"))
        elif kind == "message":
            speaker = Kind.USER if record.get("role") == "user" else Kind.ASSISTANT
            self.main.add(speaker, "messages", string(record.get("content")))
        elif kind == "tool_use":
            arguments = mapping(record.get("parameters"))
            self._tools.call(call_id, string(record.get("tool_name")), arguments)
        elif kind == "tool_result":
            status = record.get("status")
            self._tools.settle(call_id, status)
            self._tools.result(call_id, string(record.get("output")), status != "success")
        else:
            return kind in ("result", "error")
        return True


class _Tools:
    """Reads tool calls and their results, which the log and the stream give alike."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._calls: dict[str, Call] = {}
        self._skills: dict[str, str] = {}

    def call(self, call_id: str, name: str, arguments: Record) -> Piece:
        self._calls[call_id] = _describe_call(name, arguments)
        if name == "invoke_agent":
            self._thread.hand_off(call_id, string(arguments.get("agent_name")))
        elif name == "activate_skill":
            self._skills[call_id] = string(arguments.get("name"))
        return self._thread.call(call_id, self._calls[call_id], all_text(arguments))

    def settle(self, call_id: str, status: object, child_id: str = "") -> None:
        if status == "success" and call_id in self._skills:
            self._thread.use(SKILL, self._skills[call_id])
        if handoff := self._thread.handoff_with(call_id):
            handoff.is_refused = status in ("error", "cancelled")
            handoff.child_id = child_id

    def result(self, call_id: str, text: str, is_error: bool) -> list[Piece]:
        thread = self._thread
        call = self._calls.get(call_id) or Call("unknown tool")
        if call.name == "invoke_agent":
            answer = "" if is_error else text
            return [thread.hand_back(thread.handoff_with(call_id), text, answer)]
        if call_id in self._skills and not is_error:
            return [thread.add(Kind.SKILLS, self._skills[call_id], text)]
        output, _, discovered = text.partition(_DISCOVERED)
        call.failed = bool(call.command and _EXIT_CODE.search(output))
        pieces = [thread.result(call, output, is_error)]
        for path, content in _CONTEXT_FILE.findall(discovered):
            pieces.append(thread.add(Kind.INSTRUCTIONS, path, content))
        return pieces


def _describe_call(name: str, arguments: Record) -> Call:
    if name == "run_shell_command":
        return shell_call(name, string(arguments.get("command")), string(arguments.get("dir_path")))
    if name.startswith("mcp_"):
        return Call(name, servers=(name.split("_")[1],))
    if "__" in name:  # Earlier versions wrote `server__tool`.
        return Call(name, servers=(name.partition("__")[0],))
    path = string(arguments.get("file_path") or arguments.get("absolute_path"))
    if path and name == "read_file":
        has_range = any(arguments.get(field) for field in _RANGE_FIELDS)
        return Call(name, path=path, reads=(path,), has_range=has_range)
    if path and name in ("write_file", "replace"):
        return Call(name, path=path, writes=(path,))
    return Call(name, path=string(arguments.get("dir_path") or arguments.get("path")))
