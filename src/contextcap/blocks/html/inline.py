"""Puts a line of text into HTML so that it stays text."""

import html
import re

from contextcap.blocks.model import Code, Highlight, Message, Span, Strong, Text, spans
from contextcap.wording import printable

_OWN_CODE = re.compile(r"(?<![^\s(])`([^`]+)`(?=[.,;:?!)]*(?!\S))")


def escape(text: str) -> str:
    """Fit for an element or a quoted attribute."""
    return html.escape(printable(text))


def message_parts(message: str) -> list[str]:
    """Words and code in turn, starting with words."""
    return _OWN_CODE.split(printable(message))


def inline(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def _span(span: Span) -> str:
    match span:
        case Code(text):
            return f"<code>{escape(text)}</code>"
        case Strong(text):
            return f"<strong>{escape(text)}</strong>"
        case Highlight(text, colour):
            return f'<strong class="chip {colour or ""}">{escape(text)}</strong>'
        case Message(text):
            return _OWN_CODE.sub(r"<code>\1</code>", escape(text))
    return escape(span)
