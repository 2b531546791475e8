"""What a call of one of Gemini CLI's tools works on, and what comes of it."""

import re

from contextcap.transcripts.model import INSTRUCTIONS, SKILL, SKILLS, Call, Piece
from contextcap.transcripts.records import Record
from contextcap.transcripts.shell import shell_call
from contextcap.transcripts.thread import Thread
from contextcap.transcripts.values import all_text, string

_CONTEXT_FILE = re.compile(
    r"^--- Context from: ([^\n]+) ---\n(.*?)^--- End of Context from: ", re.MULTILINE | re.DOTALL
)
_DISCOVERED = "--- Newly Discovered Project Context ---"


def context_files(text: str) -> tuple[list[tuple[str, str]], str]:
    """The path and text of each instruction file within `text`, and the rest of it."""
    return _CONTEXT_FILE.findall(text), _CONTEXT_FILE.sub("", text)


class Tools:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._calls: dict[str, Call] = {}
        self._skills: dict[str, str] = {}

    def call(self, call_id: str, name: str, arguments: Record) -> Piece:
        self._calls[call_id] = _describe(name, arguments)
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
            handoff = thread.handoff_with(call_id)
            if not is_error:
                thread.note_answer(handoff, text)
            return [thread.hand_back(handoff, text)]
        if call_id in self._skills and not is_error:
            return [thread.add(SKILLS, self._skills[call_id], text)]
        output, _, discovered = text.partition(_DISCOVERED)
        pieces = [thread.result(call, output, is_error)]
        for path, content in context_files(discovered)[0]:
            pieces.append(thread.add(INSTRUCTIONS, path, content))
        return pieces


def _describe(name: str, arguments: Record) -> Call:
    if name == "run_shell_command":
        return shell_call(name, string(arguments.get("command")), string(arguments.get("dir_path")))
    if name.startswith("mcp_"):
        return Call(name, servers=(name.split("_")[1],))
    if "__" in name:  # Earlier versions wrote `server__tool`.
        return Call(name, servers=(name.partition("__")[0],))
    path = string(arguments.get("file_path") or arguments.get("absolute_path"))
    if path and name == "read_file":
        return Call(name, path=path, reads=(path,))
    if path and name in ("write_file", "replace"):
        return Call(name, path=path, writes=(path,))
    return Call(name, path=string(arguments.get("dir_path") or arguments.get("path")))
