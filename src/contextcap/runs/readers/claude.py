"""Reads Claude Code's session logs, and what `claude -p` and its GitHub Action print."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from typing import ClassVar

from contextcap.documents.data import all_text, mapping, mappings, strings
from contextcap.runs.readers.records import Record, number, optional_number, string, texts
from contextcap.runs.readers.transcript import Log, find_file, home_folder
from contextcap.runs.shell import shell_call
from contextcap.runs.thread import (
    COMMAND,
    SKILL,
    SUBAGENT,
    Call,
    Count,
    Kind,
    Piece,
    Request,
    SubagentCall,
    Thread,
    Use,
)

_HANDOFF_TOOLS = ("Agent", "Task")
_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_NOTIFICATION = "<task-notification>"
_SKILL_BODY = "Base directory for this skill:"
_TYPED_COMMAND = re.compile(r"<command-name>/?([^<\s]{1,200})</command-name>")
_INPUT_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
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
_LONGEST_SLUG = 200
_NOT_FOR_THE_MODEL = "set `disable-model-invocation: true` in its frontmatter"


class ClaudeLog(Log):
    agent = "claude"
    how_to_hide: ClassVar = {
        "skill": _NOT_FOR_THE_MODEL,
        "command": _NOT_FOR_THE_MODEL,
        "subagent": "add `Agent({name})` to `permissions.deny` in .claude/settings.json",
        "mcp": "add `{name}` to `disabledMcpjsonServers` in .claude/settings.json",
    }
    how_to_compact = "set `autoCompactWindow` to {tokens} in .claude/settings.json"
    least_to_compact = 100_000
    how_to_keep_cache = "set `promptCacheTtl` to `1h` in .claude/settings.json"

    def __init__(self, path: str, count: Count) -> None:
        super().__init__(path, count)
        self._conversations = {"": _Conversation(self.main)}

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
            _take_attachment(conversation, record)
        elif kind == "system":
            self._take_system(conversation, record)
        elif kind == "api-request-shape":
            _take_shape(conversation.thread, mapping(record.get("shape")))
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

    def _conversation(self, key: str, line: int) -> _Conversation:
        conversation = self._conversations.get(key)
        if conversation is None:
            conversation = self._conversations[key] = _Conversation(self.child(key))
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

    def _take_system(self, conversation: _Conversation, record: Record) -> None:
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
        """A file with nothing but sidechain rows is a subagent's own."""
        if len(self.children) == 1 and not self.main.requests and not self.is_stream:
            _, self.main = self.children.popitem()
            self.parent_session = self.session

    def child_file(self, handoff: SubagentCall) -> str | None:
        folder, name = os.path.split(self.path)
        places = [os.path.join(folder, name.partition(".jsonl")[0], "subagents"), folder]
        return find_file(places, "agent-{}.jsonl*", handoff.child_id)

    @classmethod
    def folders(cls) -> list[str]:
        homes = [home_folder("CLAUDE_CONFIG_DIR", name) for name in (".claude", ".config/claude")]
        return [os.path.join(home, "projects") for home in dict.fromkeys(homes)]

    @classmethod
    def of_session(cls, session: str) -> str | None:
        return find_file(cls.folders(), "*/{}.jsonl", session)

    @classmethod
    def may_hold(cls, folder: str, roots: Sequence[str]) -> bool:
        """A folder's name is the launch directory with hyphens for its punctuation."""
        name = _slug(os.path.basename(folder))
        return any(name.startswith(_slug(root[:_LONGEST_SLUG])) for root in roots)


class ClaudeStream(ClaudeLog):
    """What `claude -p` prints: the log's rows, under other field names."""

    is_stream = True

    @classmethod
    def recognises(cls, record: Record) -> bool:
        kind = record.get("type")
        if "session_id" not in record:
            return False
        if kind in _MESSAGES:
            return "message" in record
        return kind in ("system", "result") and "subtype" in record


class _Conversation:
    """Reads the messages of one thread: the main one, or a subagent's."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._requests: dict[str, Request] = {}
        self._figures: dict[str, set[int]] = {}
        """By message id: every size that its rows have stated."""
        self._ticks: dict[str, int] = {}
        """The tick at which each row ended, by its `uuid`."""
        self._calls_seen: set[tuple[str, str, int]] = set()
        self._results: dict[str, Piece] = {}
        self._skill_calls: dict[str, Use] = {}
        self._awaited_tasks: dict[str, str] = {}
        self._invoked = ""
        """The skill or command whose body comes next."""
        self._was_typed = False
        self._awaits_summary = False

    def mark(self, row: Record) -> None:
        self._ticks[string(row.get("uuid"))] = self.thread.now

    def compact(self) -> None:
        self.thread.compact()
        self._awaits_summary = True

    def drop_results(self, call_ids: list[str]) -> None:
        self.thread.drop(self._results[one] for one in call_ids if one in self._results)

    def take_assistant(self, row: Record) -> None:
        message = mapping(row.get("message"))
        if message.get("model") == "<synthetic>" or self._is_repeated(row):
            return
        self._invoked = ""
        self._awaits_summary = False
        message_id = string(message.get("id"))
        self._note_request(message_id, mapping(message.get("usage")), string(row.get("timestamp")))
        for block in mappings(message.get("content")):
            kind = block.get("type")
            if kind == "tool_use":
                self._take_call(message_id, block)
            elif kind == "text":
                self.thread.add(Kind.ASSISTANT, "messages", string(block.get("text")))
            elif kind == "thinking":
                self.thread.add(Kind.ASSISTANT, "thinking", string(block.get("thinking")))
            elif kind == "compaction" and block.get("content"):  # A compaction by the API.
                self.thread.compact()
                self.thread.add(Kind.SUMMARIES, "summary", string(block["content"]))

    def _is_repeated(self, row: Record) -> bool:
        """Some versions write earlier rows again when a session is resumed or compacted."""
        uuid = string(row.get("uuid"))
        return len(uuid) == 36 and uuid in self._ticks  # A redacted id is not unique.

    def _note_request(self, message_id: str, usage: Record, time: str) -> None:
        """Each block of a reply has a row, and each row repeats the usage so far.

        A request can take several steps, each of which reads the whole window. The usage adds
        them up, so the window is the largest step. An advisor's step has a window of its own.
        """
        total = _input_tokens(usage)
        iterations = mappings(usage.get("iterations"))
        steps = [_input_tokens(one) for one in iterations if one.get("type") != "advisor_message"]
        figures = {total, *steps} - {0}
        earlier = self._figures.get(message_id)
        # Redaction can give several requests one id. Their sizes tell them apart.
        if earlier is None or (earlier and figures and earlier.isdisjoint(figures)):
            self._requests[message_id] = self.thread.request(message_id, time)
            earlier = set()
        self._figures[message_id] = earlier | figures
        request = self._requests[message_id]
        request.tokens = max(steps, default=0) or request.tokens or total
        if total > request.all_steps:
            request.all_steps = total
            request.cached = optional_number(usage.get("cache_read_input_tokens"))

    def _take_call(self, message_id: str, block: Record) -> None:
        call_id, name = string(block.get("id")), string(block.get("name"))
        arguments = mapping(block.get("input"))
        text = all_text(arguments)
        identity = (message_id, call_id, hash(text))
        if identity in self._calls_seen:
            return
        self._calls_seen.add(identity)
        self.thread.call(call_id, _describe_call(name, arguments), text)
        if name in _HANDOFF_TOOLS:
            self.thread.hand_off(call_id, string(arguments.get("subagent_type")))
        elif name == "Skill":
            skill = string(arguments.get("skill") or arguments.get("command"))
            self._skill_calls[call_id] = self.thread.use(SKILL, skill)
        elif name == "SlashCommand":
            command = string(arguments.get("command")).lstrip("/").partition(" ")[0]
            self._skill_calls[call_id] = self.thread.use(COMMAND, command)
        elif name == "TaskOutput":
            self._awaited_tasks[call_id] = string(arguments.get("task_id"))

    def take_user(self, row: Record) -> None:
        if self._is_repeated(row):
            return
        content = mapping(row.get("message")).get("content")
        for block in mappings(content):
            if block.get("type") == "tool_result":
                self._take_result(block, row)
        if text := "\n".join(texts(content)):
            self._take_text(text, row)

    def _take_text(self, text: str, row: Record) -> None:
        thread = self.thread
        is_meta = row.get("isMeta") or row.get("isSynthetic")
        if row.get("isCompactSummary") or (self._awaits_summary and "parentUuid" not in row):
            self._awaits_summary = False
            thread.add(Kind.SUMMARIES, "summary", text)
        elif text.lstrip().startswith("<command-"):
            self._take_prompt(text, row, _TYPED_COMMAND.search(text))
        elif text.startswith(_SKILL_BODY) or (is_meta and self._invoked):
            self._take_body(text, row)
        elif text.startswith(_NOTIFICATION):
            self.take_notification(text)
        elif is_meta:
            thread.add(Kind.AGENT, "reminders", text)
        else:
            self._take_prompt(text, row, None)

    def _take_prompt(self, text: str, row: Record, typed: re.Match[str] | None) -> None:
        self._follow_branch(row)
        self.thread.add(Kind.USER, "messages", text)
        self._invoked = typed[1] if typed else ""
        self._was_typed = True
        self.thread.use(COMMAND, self._invoked)

    def _follow_branch(self, row: Record) -> None:
        """After a rewind, a prompt's parent lies before requests that were made since."""
        tick = self._ticks.get(string(row.get("parentUuid")) or "no parent")
        requests = self.thread.requests
        if tick is not None and requests and requests[-1].tick > tick:
            self.thread.rewind(tick)

    def _take_body(self, text: str, row: Record) -> None:
        called = self._skill_calls.get(string(row.get("sourceToolUseID")))
        name = called.name if called else self._invoked
        if text.startswith(_SKILL_BODY) and self._was_typed and not called:
            self.thread.use(SKILL, name)
        self.thread.add(Kind.SKILLS, name or "skill", text)
        self._invoked = ""

    def _take_result(self, block: Record, row: Record) -> None:
        thread = self.thread
        call_id = string(block.get("tool_use_id"))
        call = thread.answered(call_id)
        text = "\n".join(texts(block.get("content")))
        is_error = bool(block.get("is_error"))
        if call.name in _HANDOFF_TOOLS:
            details = mapping(row.get("toolUseResult") or row.get("tool_use_result"))
            self._take_report(call_id, text, details, is_error)
            return
        if handoff := thread.handoff_with(self._awaited_tasks.pop(call_id, "")):
            thread.hand_back(handoff, text, _between("output", text))
            return
        if call.name in ("Skill", "SlashCommand") and call_id in self._skill_calls:
            self._settle_skill(self._skill_calls[call_id], is_error)
        call.failed = is_error
        self._results[call_id] = thread.result(call, text, is_error)

    def _settle_skill(self, use: Use, is_error: bool) -> None:
        if not is_error:
            self._invoked = use.name
            self._was_typed = False
        elif use in self.thread.uses:
            self.thread.uses.remove(use)

    def _take_report(self, call_id: str, text: str, details: Record, is_error: bool) -> None:
        handoff = self.thread.handoff_with(call_id)
        self.thread.hand_back(handoff, text)
        if handoff is None:
            return
        handoff.is_refused = is_error
        handoff.child_id = string(details.get("agentId"))
        handoff.tokens = number(details.get("totalTokens"))
        handoff.tool_calls = number(details.get("totalToolUseCount"))
        is_stub = string(details.get("status")).endswith(("_launched", "_spawned"))
        if not (is_error or is_stub or text.startswith("Async agent launched")):
            self.thread.note_answer(handoff, text)

    def take_notification(self, text: str) -> None:
        """A background task has ended: a subagent, or a shell command."""
        thread = self.thread
        handoff = thread.handoff_with(_between("task-id", text))
        handoff = handoff or thread.handoff_with(_between("tool-use-id", text))
        if handoff is None:
            thread.add(Kind.RESULTS, "background tasks", text).call = Call("background task")
            return
        thread.hand_back(handoff, text, _between("result", text))
        usage = _between("usage", text)
        handoff.tokens = _figure(r"tokens\D{1,3}(\d{1,12})", usage) or handoff.tokens
        handoff.tool_calls = _figure(r"tool_uses\D{1,3}(\d{1,12})", usage) or handoff.tool_calls

    def take_streamed_notification(self, row: Record) -> None:
        handoff = self.thread.handoff_with(string(row.get("task_id")))
        if handoff and row.get("summary_is_report"):
            report = string(row.get("summary"))
            self.thread.hand_back(handoff, report, report)


def _take_attachment(conversation: _Conversation, row: Record) -> None:
    thread = conversation.thread
    attachment = mapping(row.get("attachment"))
    kind = string(attachment.get("type"))
    text = _attached_text(kind, attachment, row)
    if kind == "instructions":
        thread.shows_instructions = True
        for file in mappings(attachment.get("files")):
            thread.pin(Kind.INSTRUCTIONS, string(file.get("path")), string(file.get("content")))
    elif kind == "prompt_snapshot":  # Versions that write this also list the files, if any load.
        thread.shows_instructions = True
    elif kind == "nested_memory":
        text = string(mapping(attachment.get("content")).get("content"))
        thread.add(Kind.INSTRUCTIONS, string(attachment.get("path")), text)
    elif kind == "mcp_instructions_delta":
        names = strings(attachment.get("addedNames"))
        blocks = strings(attachment.get("addedBlocks"))
        for name, block in zip(names, blocks, strict=False):
            thread.add(Kind.MCP, name, block)
    elif kind == "queued_command":
        prompt = "\n".join(texts(attachment.get("prompt")))
        if prompt.startswith(_NOTIFICATION):
            conversation.take_notification(prompt)
        else:
            thread.add(Kind.USER, "messages", prompt)
    elif kind == "skill_listing":
        thread.offer(SKILL, strings(attachment.get("names")) or _LISTED_NAME.findall(text))
        thread.add(Kind.SKILLS, "listing", text)
    elif kind == "invoked_skills":
        thread.add(Kind.SKILLS, "restored after compaction", text)
    elif kind == "agent_listing_delta":
        thread.offer(SUBAGENT, strings(attachment.get("addedTypes")))
        thread.add(Kind.AGENT, "subagent listing", text)
    elif kind in ("file", "edited_text_file"):
        thread.add(Kind.FILES, string(attachment.get("filename")), text)
    elif text and kind.startswith("hook_"):
        thread.add(Kind.AGENT, "hook output", text)
    elif text:
        thread.add(Kind.AGENT, "reminders", text)


def _attached_text(kind: str, attachment: Record, row: Record) -> str:
    if "rendered" in row:
        return all_text(row["rendered"])
    if kind == "task_reminder":  # The tasks' descriptions are stored, and not sent.
        return all_text([task.get("subject") for task in mappings(attachment.get("content"))])
    return all_text(attachment.get(_TEXT_FIELDS.get(kind, "")))


def _take_shape(thread: Thread, shape: Record) -> None:
    """The system prompt and the tools, which recent versions record when they change."""
    tools = mappings(shape.get("tools"))
    if not tools:  # A side request, such as the one for a title.
        return
    thread.pin(Kind.AGENT, "prompt", "\n".join(texts(shape.get("system"))))
    by_server: dict[str, list[Record]] = {}
    for tool in tools:
        if not tool.get("defer_loading"):
            by_server.setdefault(_server_of(string(tool.get("name"))), []).append(tool)
    for server, definitions in by_server.items():
        text = json.dumps(definitions, ensure_ascii=False, separators=(",", ":"))
        if server:
            thread.pin(Kind.MCP, server, text, key=f"tools of {server}")
        else:
            thread.pin(Kind.AGENT, "tools", text)


def _describe_call(name: str, arguments: Record) -> Call:
    if name in ("Bash", "PowerShell"):
        return shell_call(name, string(arguments.get("command")))
    if server := _server_of(name):
        return Call(name, servers=(server,))
    if name.endswith(("McpResourceTool", "McpResourcesTool")) and arguments.get("server"):
        return Call(name, servers=(string(arguments["server"]),))
    path = string(arguments.get("file_path") or arguments.get("notebook_path"))
    if path and name == "Read":
        has_range = any(arguments.get(field) for field in ("offset", "limit", "pages"))
        return Call(name, path=path, reads=(path,), has_range=has_range)
    if path and name in _WRITERS:
        return Call(name, path=path, writes=(path,))
    return Call(name, path=string(arguments.get("path")), url=string(arguments.get("url")))


def _server_of(tool: str) -> str:
    """`github` for `mcp__github__search`."""
    if not tool.startswith("mcp__"):
        return ""
    return tool.split("__")[1]


def _input_tokens(usage: Record) -> int:
    return sum(number(usage.get(field)) for field in _INPUT_FIELDS)


def _between(tag: str, text: str) -> str:
    _, _, rest = text.partition(f"<{tag}>")
    return rest.rpartition(f"</{tag}>")[0]


def _figure(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def _slug(path: str) -> str:
    """Runs of hyphens are joined, since JavaScript counts an emoji as two characters."""
    return re.sub(r"[^a-z0-9]+", "-", path.lower())
