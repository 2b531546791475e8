"""`why` for a terminal."""

from collections.abc import Iterator

from contextcap.agents import STARTUP, TITLES, Item
from contextcap.blocks.style import Style
from contextcap.breakdown.why import Answer, Explanation, Route
from contextcap.findings.model import import_chain
from contextcap.reports.breakdown import phrases
from contextcap.repository import paths
from contextcap.repository.sources import MISSING
from contextcap.wording import counted, printable

_ROLES = {"instructions": "instructions", "import": "an import", "mcp": "the MCP server"}


def render(explanation: Explanation, style: Style) -> str:
    subject = explanation.subject
    title = subject.path + "/" * subject.is_folder
    if subject.real_path != subject.path:
        title += f" leads to {subject.real_path}"
    lines = [f"{style.paint(printable(title))} ({explanation.tokenizer} tokens)"]
    lines += map(printable, explanation.notes)
    for answer in explanation.answers:
        lines += ["", style.paint(TITLES[answer.agent])]
        lines += (f"  {printable(line)}" for line in _answer(explanation, answer))
    return "\n".join(lines) + "\n"


def _answer(explanation: Explanation, answer: Answer) -> Iterator[str]:
    subject = explanation.subject
    if subject.is_folder:
        yield from _touch(answer, "a file in it")
        shown = {item.identity for item in (*answer.at_startup, *answer.on_touch)}
        shown |= {route.item.identity for route in answer.on_launch}
        inside = {r.item.identity: r.item for r in answer.loads if r.item.identity not in shown}
        yield from _rows("Also loads from it", list(inside.values()))
        return
    for route in answer.loads:
        yield from _route(route)
    is_source = not subject.path.lower().endswith((".md", ".mdc", ".cursorrules"))
    if explanation.is_context or (not is_source and subject.kind != MISSING):
        yield from (f"Does not load it. {reason}" for reason in answer.why_not[:1])
        yield from answer.why_not[1:]
    is_server_list = any(r.item.kind == "mcp" for a in explanation.answers for r in a.loads)
    if (is_source and not is_server_list) or not explanation.is_context:
        yield from _touch(answer, "it")


def _route(route: Route) -> Iterator[str]:
    item = route.item
    moment = "at startup" if item.when == STARTUP else f"on demand, {item.trigger}"
    launch = "" if route.directory == paths.ROOT else f", if launched in {route.directory}/"
    yield f"Loads {counted(item.tokens, 'token')} {moment}{launch}: {_role(item)}."
    if item.chain:
        yield f"  through {import_chain(item)}"
    if item.link:
        yield f"  through the link {item.link}"
    yield from (f"{tokens:>9,}  {name}" for name, tokens in item.parts)


def _role(item: Item) -> str:
    noun, is_listing, _ = item.kind.partition("-")
    role = _ROLES.get(noun, f"the {noun}" if item.name else f"a {noun}")
    role = f"{role} {item.name}" if item.name else role
    return f"the line that lists {role}" if is_listing else role


def _touch(answer: Answer, what: str) -> Iterator[str]:
    yield from _rows("Has from startup", answer.at_startup)
    yield from _rows(f"Adds on touching {what}", answer.on_touch)
    if not answer.on_touch:
        yield f"Adds nothing on touching {what}."
    for directory in dict.fromkeys(route.directory for route in answer.on_launch):
        items = [route.item for route in answer.on_launch if route.directory == directory]
        yield from _rows(f"Adds only if launched {phrases.place(directory)}", items)


def _rows(title: str, items: list[Item]) -> Iterator[str]:
    if items:
        yield f"{title}: {counted(sum(item.tokens for item in items), 'token')}"
    for item in items:
        details = [
            _role(item) if not item.is_text else "",
            f"imported by {item.via}" if item.via else item.trigger,
        ]
        yield ", ".join(filter(None, (f"{item.tokens:>9,}  {item.path}", *details)))
