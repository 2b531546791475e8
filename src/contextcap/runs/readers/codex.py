"""Reads Codex's logs, and what `codex exec --json` prints."""

import json
import os
import re
import shlex
from typing import Any, ClassVar

from contextcap.documents.data import all_text, mapping, mappings, setting, strings
from contextcap.runs.readers.records import Record, number, optional_number, string, texts
from contextcap.runs.readers.transcript import Log, Transcript, find_file, home_folder
from contextcap.runs.shell import shell_call, unquoted, words
from contextcap.runs.thread import SKILL, Call, Count, Kind, Request, SubagentCall

_SKILL_FILE = re.compile(r"(?<![\w.:-])([\w.:-]+)[/\\]+SKILL\.md")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update) File: (.+)$", re.MULTILINE)
_SERVER = re.compile(r"\bmcp__([\w-]+?)(?:__|$)")
_COMMAND_IN_SCRIPT = re.compile(r"""\b(?:cmd|command)["']?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\])*+)""")
_ESCAPE = re.compile(r"\\(.)")
_SHELL_WRAPPER = re.compile(r"\S*sh -l?c ")
_LONGEST_HEADER = 2000
_OUTPUT = "\nOutput:\n"
_EXIT_CODE = re.compile(r'(?m)(?:^Process exited with code |^Exit code: |"exit_code": ?)(-?\d+)')
_STILL_RUNNING = re.compile(r"(?m)^Process running with session ID (\d+)")
_INSTRUCTIONS = ("# AGENTS.md instructions", "<user_instructions>")
_LISTED_SKILL = re.compile(r"^- (\S+): .*\(file: ", re.MULTILINE)
_INVOKED_SKILL = re.compile(r"<skill>\s*<name>([^<\n]{1,200})</name>")
_NOTIFICATION = "<subagent_notification>"
_WAITING_TOOLS = ("wait_agent", "wait", "close_agent")
_ITEMS_WITHOUT_TEXT = ("reasoning", "compaction", "compaction_summary", "ghost_snapshot")
_LOG_NAME = "rollout-*-{}.jsonl*"
_LOG_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BOOKKEEPING = ("world_state", "inter_agent_communication", "inter_agent_communication_metadata")
_TIME_IN_ID = 13
"""A UUIDv7 opens with its time, in this many characters."""
_STREAM_TYPES = (
    "thread.started",
    "turn.started",
    "turn.completed",
    "turn.failed",
    "item.started",
    "item.updated",
    "item.completed",
)


class CodexLog(Log):
    """A rollout, as Codex calls it."""

    agent = "codex"
    how_to_hide: ClassVar = {
        "skill": "set `policy.allow_implicit_invocation: false` in its agents/openai.yaml",
        "mcp": "set `enabled = false` in its table in .codex/config.toml",
    }
    how_to_compact = "set `model_auto_compact_token_limit = {tokens}` in .codex/config.toml"

    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self._is_own = True
        """False within the copy of its parent that a fork opens with."""
        self._prompt = ""
        self._reply: tuple[int, int] | None = None
        """Where the latest reply began, as tick and line, until its request's size is logged."""
        self._closing: dict[str, str] = {}
        """The subagent that each `close_agent` call names."""
        self._running: dict[str, str] = {}
        """The commands that outlived their call, by the id with which `write_stdin` polls them."""
        self._time = ""
        self._last_total: object = None
        self._recorded: dict[str, Request] = {}
        """From `token_usage_record` rows, which restate the `token_count` events."""
        self._thread_ids: dict[str, str] = {}
        """The id of each subagent, by the path that later versions address it with."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") in _LOG_TYPES and isinstance(record.get("payload"), dict)

    def take(self, record: Record, line: int) -> bool:
        self.main.line = line
        self._time = string(record.get("timestamp"))
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "response_item":
            return self._take_item(payload)
        if kind == "event_msg":
            self._take_event(payload)
        elif kind == "session_meta":
            self._take_session(payload)
        elif kind == "turn_context":
            self.directory = self.directory or string(payload.get("cwd"))
        elif kind == "compacted":
            self._take_compaction(payload)
        elif kind == "token_usage_record":
            self._take_record(payload)
        else:
            return kind in _BOOKKEEPING
        return True

    def _take_session(self, payload: Record) -> None:
        if self.session:  # A second header is the parent's, which a fork copies.
            return
        self.session = string(payload.get("id"))
        self.directory = string(payload.get("cwd"))
        self.version = string(payload.get("cli_version"))
        self.started = self._time
        self._is_own = not payload.get("forked_from_id")
        self._prompt = string(mapping(payload.get("base_instructions")).get("text"))
        self.main.pin(Kind.AGENT, "prompt", self._prompt)

    def _take_event(self, event: Record) -> None:
        kind = event.get("type")
        if kind == "token_count":
            self._take_count(mapping(event.get("info")))
        elif kind in ("item_completed", "sub_agent_activity"):
            activity = mapping(event.get("item")) or event
            if path := string(activity.get("agent_path")):
                self._thread_ids[path] = string(activity.get("agent_thread_id"))
        elif kind == "task_started":
            self._reply = None
            is_later = string(event.get("turn_id"))[:_TIME_IN_ID] >= self.session[:_TIME_IN_ID]
            if is_later and not self._is_own:
                self._is_own = True
                self.main.own_from = self.main.tick()

    def _take_count(self, info: Record) -> None:
        if not info:
            return
        self.window = number(info.get("model_context_window")) or self.window
        total = info.get("total_token_usage")
        is_repeated = total is not None and total == self._last_total
        self._last_total = total
        usage = mapping(info.get("last_token_usage"))
        tokens = number(usage.get("input_tokens"))
        if is_repeated or not tokens:
            return
        # The event has no id, but the running total differs after each request.
        request = self._request(usage, f"{tokens} {sorted(mapping(total).items())}")
        self._reply = None
        if self._is_own:
            self.main.requests.append(request)
        elif self.main.opening is None:
            self.main.opening = request

    def _take_record(self, payload: Record) -> None:
        usage = mapping(payload.get("usage"))
        if number(usage.get("input_tokens")) and self._is_own:
            request = self._request(usage, string(payload.get("response_id")))
            if self._recorded and not self.main.requests:
                request.tick = self.main.tick()  # No event has closed the reply before it.
            self._recorded.setdefault(request.id, request)

    def _request(self, usage: Record, request_id: str) -> Request:
        """Dated at its reply's start: the size is logged later, even after the tools' results."""
        tick, line = self._reply or (self.main.tick(), self.main.line)
        tokens = number(usage.get("input_tokens"))
        cached = optional_number(usage.get("cached_input_tokens"))
        return Request(tick, line, tokens, request_id, cached, time=self._time)

    def _take_compaction(self, payload: Record) -> None:
        self.main.compact(self._is_own)
        self._reply = None
        summary = string(payload.get("message"))
        self.main.add(Kind.SUMMARIES, "summary", summary)
        for item in mappings(payload.get("replacement_history")):
            self._take_kept(item, summary)

    def _take_item(self, item: Record) -> bool:
        kind = string(item.get("type"))
        is_call = kind.endswith("_call")
        is_reply = is_call or kind == "reasoning" or item.get("role") == "assistant"
        if is_reply and self._reply is None:
            self._reply = (self.main.tick(), self.main.line)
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
            self.main.pin(Kind.AGENT, "tools", tools)
        else:
            return kind in _ITEMS_WITHOUT_TEXT
        return True

    def _take_kept(self, item: Record, summary: str) -> None:
        """A compaction repeats some messages. They are in the window, but do not happen again."""
        was_own, self._is_own = self._is_own, False
        if item.get("type") == "message":
            for text in texts(item.get("content")):
                if not (summary and text.endswith(summary)):
                    self._take_text(item.get("role"), text)
        self._is_own = was_own

    def _take_text(self, role: object, text: str) -> None:
        thread = self.main
        if role == "assistant":
            thread.add(Kind.ASSISTANT, "messages", text)
        elif text.startswith(_INSTRUCTIONS):
            # One message joins the files from the root down, and names none of them.
            thread.pin(Kind.INSTRUCTIONS, "AGENTS.md", text)
        elif text.startswith("<skills_instructions>"):
            thread.offer(SKILL, _LISTED_SKILL.findall(text))
            thread.pin(Kind.SKILLS, "listing", text)
        elif skill := _INVOKED_SKILL.match(text):
            self._use_skill(skill[1])
            thread.add(Kind.SKILLS, skill[1], text)
        elif text.startswith(_NOTIFICATION):
            self._take_notification(text)
        elif role == "user" and not text.startswith("<environment_context>"):
            thread.add(Kind.USER, "messages", text)
        elif text != self._prompt:
            thread.add(Kind.AGENT, "settings and reminders", text)

    def _use_skill(self, name: str) -> None:
        if self._is_own:
            self.main.use(SKILL, name)

    def _take_call(self, kind: str, item: Record) -> None:
        name = string(item.get("name")) or kind.removesuffix("_call")
        call_id = string(item.get("call_id"))
        given = item.get("arguments") or item.get("input") or item.get("action")
        arguments = _parsed(given)
        call = _describe_call(name, string(item.get("namespace")), arguments, string(given))
        self.main.call(call_id, call, all_text(given), self._is_own)
        # A script can build its command from parts.
        is_script = name == "exec" and "exec_command" in string(given) and not call.writes
        for skill in _skills_named(string(given) if is_script else call.command):
            self._use_skill(skill)
        if name == "spawn_agent" and self._is_own:
            self.main.hand_off(call_id, string(arguments.get("agent_type")))
        elif name == "write_stdin":
            call.command = self._running.get(str(arguments.get("session_id")), "")
            call.is_poll = bool(call.command)
        elif name == "close_agent":
            self._closing[call_id] = string(arguments.get("target") or arguments.get("id"))

    def _take_output(self, item: Record) -> None:
        call_id = string(item.get("call_id"))
        call = self.main.answered(call_id)
        output = item.get("output")
        if isinstance(output, dict):
            output = output.get("content")
        text = "\n".join(texts(output)) or all_text(item.get("tools"))
        if call.name == "spawn_agent":
            self._take_spawn(call_id, text)
            return
        if call.name not in _WAITING_TOOLS or not self._take_reports(call_id, text):
            self._take_result(call, text)

    def _take_result(self, call: Call, text: str) -> None:
        output = _without_header(text)
        header = text.removesuffix(output)
        # Older versions, and scripts that print a call's whole result, give the code in JSON.
        is_json = output.removeprefix(_OUTPUT).lstrip().startswith("{")
        if exit_code := _EXIT_CODE.search(text if is_json else header):
            call.failed = exit_code[1] != "0"
        elif running := _STILL_RUNNING.search(header):
            self._running[running[1]] = call.command
        piece = self.main.result(call, text)
        piece.fingerprint = hash(output)
        skills = _skills_named(call.command)
        if skills and len(call.reads) == len(skills):
            piece.kind, piece.name = Kind.SKILLS, skills[0]

    def _take_spawn(self, call_id: str, text: str) -> None:
        handoff = self.main.handoff_with(call_id)
        self.main.hand_back(handoff, text)
        if handoff:
            reply = _parsed(text)
            handoff.child_id = string(reply.get("agent_id") or reply.get("task_name"))
            handoff.is_refused = not handoff.child_id

    def _take_reports(self, call_id: str, text: str) -> bool:
        reply = _parsed(text)
        statuses = mapping(reply.get("status"))
        if "previous_status" in reply:
            statuses = {self._closing.pop(call_id, ""): reply["previous_status"]}
        handoff = None
        for child_id, status in statuses.items():
            handoff = self.main.handoff_with(child_id)
            self.main.note_answer(handoff, string(mapping(status).get("completed")))
        if statuses:
            self.main.hand_back(handoff, text)
        return bool(statuses)

    def _take_notification(self, text: str) -> None:
        notice = _parsed(text.removeprefix(_NOTIFICATION).rpartition("</")[0].strip())
        child_id = string(notice.get("agent_path") or notice.get("agent_id"))
        handoff = self.main.handoff_with(child_id)
        self.main.hand_back(handoff, text, string(setting(notice, "status", "completed")))

    def _take_mail(self, item: Record) -> None:
        """Later versions address subagents by path, and pass their answers as messages."""
        text = "\n".join(texts(item.get("content")))
        handoff = self.main.handoff_with(string(item.get("author")))
        self.main.hand_back(handoff, text)
        if text.startswith("Message Type: FINAL_ANSWER"):
            self.main.note_answer(handoff, text.partition("Payload:\n")[2])

    def finish(self) -> None:
        if not self.main.requests:
            self.main.requests = list(self._recorded.values())

    def child_file(self, handoff: SubagentCall) -> str | None:
        thread_id = self._thread_ids.get(handoff.child_id, handoff.child_id)
        folder = os.path.dirname(self.path)
        beside = find_file([folder], _LOG_NAME, thread_id)
        if beside or not os.path.basename(folder).isdigit():
            return beside
        sessions = os.path.join(folder, os.pardir, os.pardir, os.pardir)
        return find_file([sessions], f"*/*/*/{_LOG_NAME}", thread_id)

    @classmethod
    def folders(cls) -> list[str]:
        home = home_folder("CODEX_HOME", ".codex")
        return [os.path.join(home, name) for name in ("sessions", "archived_sessions")]

    @classmethod
    def of_session(cls, session: str) -> str | None:
        by_date = find_file(cls.folders(), f"*/*/*/{_LOG_NAME}", session)
        return by_date or find_file(cls.folders(), _LOG_NAME, session)


class CodexStream(Transcript):
    agent = "codex"
    is_stream = True

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") in _STREAM_TYPES

    def take(self, record: Record, line: int) -> bool:
        self.main.line = line
        kind = record.get("type")
        if kind == "thread.started":
            self.session = string(record.get("thread_id"))
        elif kind == "item.completed":
            return self._take_item(mapping(record.get("item")))
        return kind in _STREAM_TYPES or kind == "error"

    def _take_item(self, item: Record) -> bool:
        kind = string(item.get("type"))
        if kind == "agent_message":
            self.main.add(Kind.ASSISTANT, "messages", string(item.get("text")))
        elif kind == "command_execution":
            command = _without_shell(string(item.get("command")))
            self._finished(shell_call(kind, command), string(item.get("aggregated_output")))
            for skill in _skills_named(command):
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
                thread.hand_back(thread.handoff_with(child_id), answer, answer)


def _parsed(value: Any) -> Record:
    """Arguments and some results are JSON within a string."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return mapping(value)


def _describe_call(name: str, namespace: str, arguments: Record, text: str) -> Call:
    if server := _SERVER.match(namespace) or _SERVER.match(name):
        return Call(name, servers=(server[1],))
    if name == "exec" and not arguments:
        return _script(text)
    if name == "apply_patch":
        files = tuple(_PATCHED_FILE.findall(string(arguments.get("input")) or text))
        return Call(name, path=files[0] if files else "", writes=files)
    command = arguments.get("cmd") or arguments.get("command")
    if isinstance(command, list):
        command = _joined(strings(command))
    if command:
        return shell_call(name, string(command), string(arguments.get("workdir")))
    return Call(name, path=string(arguments.get("path")))


def _joined(command: list[str]) -> str:
    """`["bash", "-lc", script]` is the script."""
    if len(command) == 3 and command[1] in ("-c", "-lc", "-Command"):
        return command[2]
    return shlex.join(command)


def _without_shell(command: str) -> str:
    """A stream shows `/bin/bash -lc 'script'`."""
    if not _SHELL_WRAPPER.match(command):
        return command
    try:
        return _joined(shlex.split(command))
    except ValueError:
        return unquoted(" ".join(words(command)[2:]))


def _script(source: str) -> Call:
    """One `exec` call is JavaScript that calls the other tools."""
    commands = []
    for _, literal in _COMMAND_IN_SCRIPT.findall(source):
        commands.append(_ESCAPE.sub(r"\1", literal.replace("\\n", "\n")))
    call = shell_call("exec", "; ".join(commands))
    call.servers = tuple(dict.fromkeys(_SERVER.findall(source)))
    call.writes = tuple(_PATCHED_FILE.findall(source.replace("\\n", "\n")))
    return call


def _skills_named(command: str) -> list[str]:
    """Codex uses a skill by reading its file."""
    if "SKILL.md" not in command:
        return []
    return list(dict.fromkeys(_SKILL_FILE.findall(command)))


def _without_header(output: str) -> str:
    """A command's output comes after lines, such as its duration, that differ every time."""
    start = output.find(_OUTPUT, 0, _LONGEST_HEADER)
    return output[max(start, 0) :]
