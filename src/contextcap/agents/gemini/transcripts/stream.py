"""What `gemini -p` prints as `stream-json` or `json`. Only the whole run has a size."""

from contextcap.agents.gemini.transcripts.tools import Tools
from contextcap.transcripts.model import ASSISTANT, USER
from contextcap.transcripts.reader import Reader
from contextcap.transcripts.records import Record
from contextcap.transcripts.thread import Count
from contextcap.transcripts.values import mapping, string


class StreamReader(Reader):
    is_stream = True

    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self._tools = Tools(self.main)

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
            speaker = USER if record.get("role") == "user" else ASSISTANT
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
