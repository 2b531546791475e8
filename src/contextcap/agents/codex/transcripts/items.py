"""The items of a rollout that the model sees."""

import json
import re

from contextcap.agents.codex.transcripts.tools import (
    describe_call,
    parsed,
    skills_named,
    without_header,
)
from contextcap.transcripts.model import (
    AGENT,
    ASSISTANT,
    INSTRUCTIONS,
    SKILL,
    SKILLS,
    USER,
    Call,
)
from contextcap.transcripts.records import Record
from contextcap.transcripts.thread import Thread
from contextcap.transcripts.values import all_text, mapping, string, texts

_INSTRUCTIONS = ("# AGENTS.md instructions", "<user_instructions>")
_LISTED_SKILL = re.compile(r"^- (\S+): .*\(file: ", re.MULTILINE)
_INVOKED_SKILL = re.compile(r"<skill>\s*<name>([^<\n]{1,200})</name>")
_NOTIFICATION = "<subagent_notification>"
_COLLECTORS = ("wait_agent", "wait", "close_agent")
_OPAQUE = ("reasoning", "compaction", "compaction_summary", "ghost_snapshot")


class Items:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self.is_own = True
        """False within the copy of its parent that a fork opens with."""
        self.prompt = ""
        self.reply: tuple[int, int] | None = None
        """The tick and line at which the reply began whose size is not logged yet."""
        self._closing: dict[str, str] = {}
        """The subagent that each `close_agent` call names."""

    def take(self, item: Record) -> bool:
        kind = string(item.get("type"))
        is_call = kind.endswith("_call")
        is_reply = is_call or kind == "reasoning" or item.get("role") == "assistant"
        if is_reply and self.reply is None:
            self.reply = (self._thread.tick(), self._thread.line)
        if is_call:
            self._take_call(kind, item)
        elif kind.endswith("_output"):
            self._take_output(item)
        elif kind == "message":
            for text in texts(item.get("content")):
                self._take_text(item.get("role"), text)
        elif kind == "agent_message":
            self._take_mail(item)
        elif kind == "additional_tools":
            tools = json.dumps(item.get("tools"), ensure_ascii=False, separators=(",", ":"))
            self._thread.stand(AGENT, "tools", tools)
        else:
            return kind in _OPAQUE
        return True

    def take_kept(self, item: Record, summary: str) -> None:
        """A compaction repeats some messages. They are in the window, but do not happen again."""
        was_own, self.is_own = self.is_own, False
        if item.get("type") == "message":
            for text in texts(item.get("content")):
                if not (summary and text.endswith(summary)):
                    self._take_text(item.get("role"), text)
        self.is_own = was_own

    def _take_text(self, role: object, text: str) -> None:
        thread = self._thread
        if role == "assistant":
            thread.add(ASSISTANT, "messages", text)
        elif text.startswith(_INSTRUCTIONS):
            # One message joins the files from the root down, and names none of them.
            thread.stand(INSTRUCTIONS, "AGENTS.md", text)
        elif text.startswith("<skills_instructions>"):
            thread.offer(SKILL, _LISTED_SKILL.findall(text))
            thread.stand(SKILLS, "listing", text)
        elif skill := _INVOKED_SKILL.match(text):
            self._use_skill(skill[1])
            thread.add(SKILLS, skill[1], text)
        elif text.startswith(_NOTIFICATION):
            self._take_notification(text)
        elif role == "user" and not text.startswith("<environment_context>"):
            thread.add(USER, "messages", text)
        elif text != self.prompt:
            thread.add(AGENT, "settings and reminders", text)

    def _use_skill(self, name: str) -> None:
        if self.is_own:
            self._thread.use(SKILL, name)

    def _take_call(self, kind: str, item: Record) -> None:
        name = string(item.get("name")) or kind.removesuffix("_call")
        call_id = string(item.get("call_id"))
        given = item.get("arguments") or item.get("input") or item.get("action")
        arguments = parsed(given)
        call = describe_call(name, string(item.get("namespace")), arguments, string(given))
        self._thread.call(call_id, call, all_text(given), self.is_own)
        # A script can build its command from parts.
        is_script = name == "exec" and "exec_command" in string(given) and not call.writes
        for skill in skills_named(string(given) if is_script else call.command):
            self._use_skill(skill)
        if name == "spawn_agent" and self.is_own:
            self._thread.hand_off(call_id, string(arguments.get("agent_type")))
        elif name == "close_agent":
            self._closing[call_id] = string(arguments.get("target") or arguments.get("id"))

    def _take_output(self, item: Record) -> None:
        call_id = string(item.get("call_id"))
        call = self._thread.answered(call_id)
        output = item.get("output")
        if isinstance(output, dict):
            output = output.get("content")
        text = "\n".join(texts(output)) or all_text(item.get("tools"))
        if call.name == "spawn_agent":
            self._take_spawn(call_id, text)
            return
        if call.name not in _COLLECTORS or not self._take_reports(call_id, text):
            self._take_result(call, text)

    def _take_result(self, call: Call, text: str) -> None:
        piece = self._thread.result(call, text)
        piece.fingerprint = hash(without_header(text))
        skills = skills_named(call.command)
        if skills and len(call.reads) == len(skills):
            piece.kind, piece.name = SKILLS, skills[0]

    def _take_spawn(self, call_id: str, text: str) -> None:
        handoff = self._thread.handoff_with(call_id)
        self._thread.hand_back(handoff, text)
        if handoff:
            reply = parsed(text)
            handoff.child_id = string(reply.get("agent_id") or reply.get("task_name"))
            handoff.is_refused = not handoff.child_id

    def _take_reports(self, call_id: str, text: str) -> bool:
        reply = parsed(text)
        statuses = mapping(reply.get("status"))
        if "previous_status" in reply:
            statuses = {self._closing.pop(call_id, ""): reply["previous_status"]}
        handoff = None
        for child_id, status in statuses.items():
            handoff = self._thread.handoff_with(child_id)
            self._thread.note_answer(handoff, string(mapping(status).get("completed")))
        if statuses:
            self._thread.hand_back(handoff, text)
        return bool(statuses)

    def _take_notification(self, text: str) -> None:
        notice = parsed(text.removeprefix(_NOTIFICATION).rpartition("</")[0].strip())
        child_id = string(notice.get("agent_path") or notice.get("agent_id"))
        handoff = self._thread.handoff_with(child_id)
        self._thread.hand_back(handoff, text)
        self._thread.note_answer(handoff, string(mapping(notice.get("status")).get("completed")))

    def _take_mail(self, item: Record) -> None:
        """Later versions address subagents by path, and pass their answers as messages."""
        text = "\n".join(texts(item.get("content")))
        handoff = self._thread.handoff_with(string(item.get("author")))
        self._thread.hand_back(handoff, text)
        if text.startswith("Message Type: FINAL_ANSWER"):
            self._thread.note_answer(handoff, text.partition("Payload:\n")[2])
