"""A server on loopback that takes a model's place: it records requests and follows a script.

It speaks the four APIs that the agents use: Anthropic's Messages, OpenAI's Responses and Chat
Completions, and Gemini's generateContent.
"""

import itertools
import json
import re
import socketserver
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from contextcap.documents.data import setting

TOOL, PROSE = "tool", "prose"
Event = dict[str, Any]
_FIELDS_WITH_PROSE = ("text", "content", "parts", "output", "functionResponse", "response")


class Section(NamedTuple):
    kind: str
    text: str


class Request(NamedTuple):
    """A request to a model, in any of the APIs."""

    path: str
    body: dict[str, Any]

    @property
    def model(self) -> str:
        if in_path := re.search(r"/models/([^/:]+)", self.path):
            return in_path[1]
        return str(self.body.get("model", ""))

    @property
    def sections(self) -> list[Section]:
        """The system prompt, each tool, and each part of each message."""
        sections = []
        for field in ("system", "instructions", "systemInstruction"):
            sections += _prose(self.body.get(field))
        sections += _tools(self.body.get("tools"))
        for field in ("messages", "input", "contents"):
            for message in _as_list(self.body.get(field)):
                sections += _tools(setting(message, "tools"))
                sections += _prose(message)
        return sections

    @property
    def text(self) -> str:
        return "\n".join(section.text for section in self.sections)

    @property
    def offers_tools(self) -> bool:
        """False for an agent's side requests, such as those for a title or a summary."""
        return any(section.kind == TOOL for section in self.sections)


class Call(NamedTuple):
    tool: str
    input: Mapping[str, Any] | str
    """Text is for a free-form tool, which only the Responses API has."""
    namespace: str | None = None
    """Also for the Responses API alone."""


class Reply(NamedTuple):
    """What the model answers. A reply with no calls ends the agent's turn."""

    text: str = ""
    calls: Sequence[Call] = ()
    input_tokens: int = 1
    """The usage to report, which an agent writes to its transcript and compacts by."""
    output_tokens: int = 1


_DEFAULT_REPLY = Reply("ok")


class StandIn(socketserver.ThreadingTCPServer):
    """Each request that offers tools gets the script's next reply, and then a plain "ok".

    It is also the agent's proxy, and forwards nothing.
    """

    daemon_threads = True

    def __init__(self, script: Iterable[Reply] = ()) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests: list[Request] = []
        self.refused: list[str] = []
        """The other hosts that the agent asked for."""
        self._script = iter(script)
        self._serials = itertools.count(1)
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Prints nothing: an agent that we stop drops its connection, which is no error."""

    def answer(self, request: Request) -> str | None:
        """The reply as server-sent events, or None if the path is not one of the APIs'."""
        ending = next(filter(request.path.endswith, _APIS), None)
        if ending is None:
            return None
        with self._lock:
            serial = next(self._serials)  # Keeps the ids in replies distinct.
            reply = _DEFAULT_REPLY
            if request.offers_tools:
                self.requests.append(request)
                reply = next(self._script, _DEFAULT_REPLY)
        events, last_line = _APIS[ending]
        return "".join(map(_framed, events(reply, serial, request.model))) + last_line


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        if self._is_for_another_host():
            return
        try:
            body = dict(json.loads(self._read_body()))
        except (TypeError, ValueError):
            self._send(HTTPStatus.BAD_REQUEST)
            return
        events = self.server.answer(Request(urlsplit(self.path).path, body))
        if events is None:
            self._send(HTTPStatus.NOT_FOUND)
        else:
            self._send(HTTPStatus.OK, events, "text/event-stream")

    def do_GET(self) -> None:
        if not self._is_for_another_host():
            self._send(HTTPStatus.NOT_FOUND)

    def do_CONNECT(self) -> None:
        self._refuse(self.path)

    def _is_for_another_host(self) -> bool:
        if self.path.startswith(("/", f"{self.server.url}/")):
            return False
        self._refuse(urlsplit(self.path).netloc)
        return True

    def _refuse(self, host: str) -> None:
        self.server.refused.append(host)
        self._send(HTTPStatus.FORBIDDEN)

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def _send(self, status: HTTPStatus, text: str = "{}", kind: str = "application/json") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _as_list(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _prose(value: object) -> list[Section]:
    if isinstance(value, str):
        return [Section(PROSE, value)]
    inside = []
    if isinstance(value, list):
        inside = value
    elif isinstance(value, dict):
        inside = [value.get(field) for field in _FIELDS_WITH_PROSE]
    return [section for part in inside for section in _prose(part)]


def _tools(declared: object) -> Iterator[Section]:
    """Each as its name, its description, and the rest as compact JSON."""
    for tool in _as_list(declared):
        if group := setting(tool, "functionDeclarations") or setting(tool, "tools"):
            yield from _tools(group)
        elif isinstance(tool, dict):
            fields = dict(tool.get("function", tool))
            name = fields.pop("name", fields.get("type"))
            description = fields.pop("description", "")
            rest = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
            yield Section(TOOL, f"{name}\n{description}\n{rest}")


def _framed(event: Event) -> str:
    data = f"data: {json.dumps(event)}\n\n"
    if "type" in event:
        return f"event: {event['type']}\n{data}"
    return data


def _messages(reply: Reply, serial: int, model: str) -> Iterator[Event]:
    usage = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}

    blocks: list[tuple[Event, Event]] = []
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}))
    for index, call in enumerate(reply.calls):
        use = {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": call.tool, "input": {}}
        blocks.append((use, {"type": "input_json_delta", "partial_json": json.dumps(call.input)}))
    for index, (opening, content) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        yield {"type": "content_block_delta", "index": index, "delta": content}
        yield {"type": "content_block_stop", "index": index}

    reason = "tool_use" if reply.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(reply: Reply, serial: int, model: str) -> Iterator[Event]:
    items: list[Event] = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        items.append(
            {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content}
        )
    for index, call in enumerate(reply.calls):
        item = {"call_id": f"call_{serial}_{index}", "name": call.tool}
        if isinstance(call.input, str):
            item |= {"type": "custom_tool_call", "input": call.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.input)}
        if call.namespace:
            item["namespace"] = call.namespace
        items.append(item)
    for item in items:
        yield {"type": "response.output_item.done", "item": item}

    usage = {
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    yield {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}}


def _chat_completions(reply: Reply, serial: int, model: str) -> Iterator[Event]:
    calls = []
    for index, call in enumerate(reply.calls):
        function = {"name": call.tool, "arguments": json.dumps(call.input)}
        call_id = f"call_{serial}_{index}"
        calls.append({"index": index, "id": call_id, "type": "function", "function": function})
    delta: Event = {"role": "assistant", "content": reply.text}
    reason = "stop"
    if calls:
        delta["tool_calls"] = calls
        reason = "tool_calls"
    yield {
        "id": f"chat_{serial}",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _generate_content(reply: Reply, serial: int, model: str) -> Iterator[Event]:
    parts: list[Event] = []
    if reply.text:
        parts.append({"text": reply.text})
    for call in reply.calls:
        parts.append({"functionCall": {"name": call.tool, "args": call.input}})
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": reply.input_tokens,
            "candidatesTokenCount": reply.output_tokens,
            "totalTokenCount": reply.input_tokens + reply.output_tokens,
        },
    }


# By the end of the URL's path: the events of a reply, and the line that closes the stream.
_APIS: dict[str, tuple[Callable[[Reply, int, str], Iterator[Event]], str]] = {
    "/messages": (_messages, ""),
    "/responses": (_responses, ""),
    "/chat/completions": (_chat_completions, "data: [DONE]\n\n"),
    ":streamGenerateContent": (_generate_content, ""),
}
