"""Sorts the rows of a log or a stream by thread and by type."""

import os

from contextcap.agents.claude.transcripts.attachments import take_attachment, take_shape
from contextcap.agents.claude.transcripts.messages import Conversation
from contextcap.transcripts.logs import find_file
from contextcap.transcripts.model import SKILL, SUBAGENT, Handoff
from contextcap.transcripts.reader import Reader
from contextcap.transcripts.records import Record
from contextcap.transcripts.thread import Count
from contextcap.transcripts.values import mapping, number, string, strings

_MESSAGES = ("user", "assistant")
_BOOKKEEPING = frozenset(
    """
    agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    atis-latch attribution-snapshot auth_status call-started cost-state custom-title
    file-history-delta file-history-snapshot last-prompt mode permission-mode pr-link
    queue-operation rate_limit_event stream_event summary tag tool_progress tool_use_summary
    tools-used worktree-state
    """.split()  # noqa: SIM905
)


class LogReader(Reader):
    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self._conversations = {"": Conversation(self.main)}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        if "session_id" in record and "sessionId" not in record:
            return False
        return record.get("type") in _MESSAGES and "content" in mapping(record.get("message"))

    def take(self, record: Record, line: int) -> bool:
        kind = string(record.get("type"))
        if kind in _BOOKKEEPING:
            return True
        if kind == "progress":
            self._take_progress(record, line)
            return True
        conversation = self._conversation(self._thread_key(record), line)
        self._note_session(record)
        if kind == "assistant":
            conversation.take_assistant(record)
        elif kind == "user":
            conversation.take_user(record)
        elif kind == "attachment":
            take_attachment(conversation, record)
        elif kind == "system":
            self._take_system(conversation, record)
        elif kind == "api-request-shape":
            take_shape(conversation.thread, mapping(record.get("shape")))
        elif kind == "result":
            for usage in mapping(record.get("modelUsage")).values():
                self.window = max(self.window, number(mapping(usage).get("contextWindow")))
        else:
            return False
        conversation.mark(record)
        if "forkedFrom" in record:
            self.main.own_from = self.main.tick()
        return True

    def _thread_key(self, record: Record) -> str:
        if record.get("isSidechain"):
            return string(record.get("agentId")) or "sidechain"
        return string(record.get("parent_tool_use_id"))

    def _conversation(self, key: str, line: int) -> Conversation:
        conversation = self._conversations.get(key)
        if conversation is None:
            conversation = self._conversations[key] = Conversation(self.child(key))
        conversation.thread.line = line
        return conversation

    def _note_session(self, record: Record) -> None:
        session = record.get("sessionId") or record.get("session_id")
        if session and session != self.session:
            # A resumed session opens with a copy of the rows of the one before it.
            self.main.own_from = self.main.tick()
            self.session = string(session)
        if not self.directory:
            self.directory = string(record.get("cwd"))
            self.version = string(record.get("version") or record.get("claude_code_version"))
        if not self.started:
            self.started = string(record.get("timestamp"))

    def _take_progress(self, record: Record, line: int) -> None:
        """Early 2.1 versions mirror a subagent's rows here."""
        data = mapping(record.get("data"))
        key = string(data.get("agentId") or record.get("parentToolUseID"))
        if data.get("type") != "agent_progress" or not key:
            return
        row = mapping(data.get("message"))
        if row.get("type") == "assistant":
            self._conversation(key, line).take_assistant(row)
        elif row.get("type") == "user":
            self._conversation(key, line).take_user(row)

    def _take_system(self, conversation: Conversation, record: Record) -> None:
        thread = conversation.thread
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            conversation.compact()
        elif subtype == "microcompact_boundary":
            metadata = mapping(record.get("microcompactMetadata"))
            conversation.drop_results(strings(metadata.get("compactedToolIds")))
        elif subtype == "task_notification":
            conversation.take_streamed_notification(record)
        elif subtype == "init":
            if "skills" in record:
                thread.offer(SKILL, strings(record["skills"]))
                thread.offer(SKILL, strings(record.get("slash_commands")))
            if "agents" in record:
                thread.offer(SUBAGENT, strings(record["agents"]))

    def finish(self) -> None:
        """A subagent's own file has nothing but sidechain rows."""
        if len(self.children) == 1 and not self.main.requests and not self.is_stream:
            _, self.main = self.children.popitem()
            self.parent_session = self.session

    def child_file(self, handoff: Handoff) -> str | None:
        folder, name = os.path.split(self.path)
        places = [os.path.join(folder, name.partition(".jsonl")[0], "subagents"), folder]
        return find_file(places, "agent-{}.jsonl*", handoff.child_id)


class StreamReader(LogReader):
    is_stream = True

    @classmethod
    def recognises(cls, record: Record) -> bool:
        kind = record.get("type")
        if "session_id" not in record:
            return False
        if kind in _MESSAGES:
            return "message" in record
        return kind in ("system", "result") and "subtype" in record
