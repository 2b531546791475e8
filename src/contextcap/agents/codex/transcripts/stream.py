"""What `codex exec --json` prints. Its only usage is a running total, so no request has a size."""

from contextcap.agents.codex.transcripts.tools import skills_named, without_shell
from contextcap.transcripts.model import ASSISTANT, SKILL, Call
from contextcap.transcripts.reader import Reader
from contextcap.transcripts.records import Record
from contextcap.transcripts.shell import shell_call
from contextcap.transcripts.values import mapping, mappings, string, strings, texts

_TYPES = (
    "thread.started",
    "turn.started",
    "turn.completed",
    "turn.failed",
    "item.started",
    "item.updated",
    "item.completed",
)


class StreamReader(Reader):
    is_stream = True

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") in _TYPES

    def take(self, record: Record, line: int) -> bool:
        self.main.line = line
        kind = record.get("type")
        if kind == "thread.started":
            self.session = string(record.get("thread_id"))
        elif kind == "item.completed":
            return self._take_item(mapping(record.get("item")))
        return kind in _TYPES or kind == "error"

    def _take_item(self, item: Record) -> bool:
        kind = string(item.get("type"))
        if kind == "agent_message":
            self.main.add(ASSISTANT, "messages", string(item.get("text")))
        elif kind == "command_execution":
            command = without_shell(string(item.get("command")))
            self._finished(shell_call(kind, command), string(item.get("aggregated_output")))
            for skill in skills_named(command):
                self.main.use(SKILL, skill)
        elif kind == "mcp_tool_call":
            call = Call(string(item.get("tool")) or kind, servers=(string(item.get("server")),))
            self._finished(call, "\n".join(texts(mapping(item.get("result")).get("content"))))
        elif kind == "file_change":
            files = [string(change.get("path")) for change in mappings(item.get("changes"))]
            self._finished(Call(kind, writes=tuple(files)), "")
        elif kind == "web_search":
            self._finished(Call(kind), "")
        elif kind == "collab_tool_call":
            self._take_collaboration(item)
        else:
            return kind in ("reasoning", "todo_list", "error")
        return True

    def _finished(self, call: Call, output: str) -> None:
        self.main.call("", call, call.command)
        self.main.result(self.main.answered(""), output)

    def _take_collaboration(self, item: Record) -> None:
        thread = self.main
        self._finished(Call(string(item.get("tool"))), "")
        if item.get("tool") == "spawn_agent":
            spawned = thread.hand_off(string(item.get("id")), "")
            spawned.child_id = "".join(strings(item.get("receiver_thread_ids"))[:1])
            spawned.is_refused = item.get("status") == "failed"
        for child_id, state in mapping(item.get("agents_states")).items():
            if answer := string(mapping(state).get("message")):
                handoff = thread.handoff_with(child_id)
                thread.hand_back(handoff, answer)
                thread.note_answer(handoff, answer)
