"""Blocks as one HTML file that needs no network."""

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files

from contextcap.output.blocks.charts import chart, escape, shares_bar
from contextcap.output.blocks.model import (
    Block,
    Bullets,
    Code,
    Fold,
    Group,
    Heading,
    Highlight,
    Message,
    Numbers,
    Paragraph,
    Quote,
    Ranking,
    Shares,
    Span,
    Sparkline,
    Strong,
    Table,
    Text,
    Tree,
    plain,
    spans,
)
from contextcap.wording import printable

# With more columns than this, a narrow screen shows each row as a small card.
_NARROW_COLUMNS = 2
# A column of dates or ids is not broken to make room for a column of sentences.
_SHORT_CELL = 12
_ASSETS = "contextcap.output.blocks"
_OWN_CODE = re.compile(r"(?<![^\s(])`([^`]+)`(?=[.,;:?!)]*(?!\S))")


def page(command: str, title: str, blocks: Iterable[Block]) -> str:
    return document(command, title, render(blocks), [asset(_ASSETS, "chart.js")])


def render(blocks: Iterable[Block]) -> str:
    """Each main heading opens a card, so that a part stays with what it belongs to."""
    cards: list[list[str]] = []
    for block in blocks:
        if not cards or (isinstance(block, Heading) and block.level <= 2):
            cards.append([])
        cards[-1].append(_block(block))
    return "\n".join(f"<section>{''.join(card)}</section>" for card in cards)


def document(command: str, title: str, body: str, scripts: Sequence[str] = ()) -> str:
    """`body` is HTML. The page's policy lets it run these scripts alone, and fetch nothing."""
    allowed = " ".join(map(_policy_source, scripts)) or "'none'"
    policy = f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:"
    lines = [
        "<!doctype html>",
        '<html lang="en">',
        "<head>",
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="color-scheme" content="light dark">',
        '<link rel="icon" href="data:,">',
        f"<title>{escape(title)}</title>",
        f"<style>{asset(_ASSETS, 'page.css')}</style>",
        "</head>",
        "<body>",
        f'<header><p class="quiet">contextcap {command}</p><h1>{escape(title)}</h1></header>',
        f"<main>{body}</main>",
        *(f"<script>{script}</script>" for script in scripts),
        "</body>",
        "</html>",
    ]
    return "\n".join(lines) + "\n"


def message_parts(message: str) -> list[str]:
    """Words and code in turn, starting with words."""
    return _OWN_CODE.split(printable(message))


def asset(package: str, name: str) -> str:
    return (files(package) / name).read_text("utf-8")


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            level = max(level, 2)  # The page's title is the first.
            return f"<h{level}>{_inline(text)}</h{level}>"
        case Paragraph(text):
            return f"<p>{_inline(text)}</p>"
        case Quote(text):
            return f'<p class="quiet">{_inline(text)}</p>'
        case Table():
            return _table(block)
        case Bullets(items, is_numbered):
            tag = "ol" if is_numbered else "ul"
            content = "".join(f"<li>{_inline(item)}</li>" for item in items)
            return f"<{tag}>{content}</{tag}>"
        case Tree():
            return _tree(block)
        case Ranking():
            return _block(block.bullets)
        case Sparkline(values, caption):
            return chart(block, _inline(caption)) if values else f"<p>{_inline(caption)}</p>"
        case Shares():
            return shares_bar(block)
        case Group(blocks):
            return "".join(map(_block, blocks))
        case Fold(summary, blocks):
            content = "".join(map(_block, blocks))
            return f"<details><summary>{escape(summary)}</summary>{content}</details>"


def _tree(tree: Tree) -> str:
    items = [f'<li style="--depth:{depth}">{_inline(text)}</li>' for depth, text in tree.nodes]
    return f'<ul class="tree">{"".join(items)}</ul>'


def _table(table: Table) -> str:
    titles = []
    columns = []
    for index, column in enumerate(table.header):
        cells = [row[index] for row in table.rows]
        if isinstance(column, Numbers):
            titles.append(f'<th scope="col" class="number">{_inline(column.title)}</th>')
            columns.append(_figures(column, cells))
        else:
            titles.append(f'<th scope="col">{_inline(column)}</th>')
            columns.append(_words(column, cells))
    rows = "".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True))
    kind = "wide" if len(titles) > _NARROW_COLUMNS else "narrow"
    head = f"<thead><tr>{''.join(titles)}</tr></thead>"
    return f'<table class="{kind}">{head}<tbody>{rows}</tbody></table>'


def _words(title: Text, cells: Sequence[Text]) -> list[str]:
    attributes = f'data-label="{escape(plain(title))}"'
    if all(len(plain(cell)) <= _SHORT_CELL for cell in cells):
        attributes += ' class="short"'
    return [f"<td {attributes}>{_inline(cell)}</td>" for cell in cells]


def _figures(column: Numbers, cells: Sequence[Text]) -> list[str]:
    label = escape(plain(column.title))
    largest = max((cell for cell in cells if isinstance(cell, int)), default=0)
    rendered = []
    for cell in cells:
        bar = ""
        if column.has_bars and largest and isinstance(cell, int):
            bar = f'<span class="gauge"><i style="width:{cell / largest:.1%}"></i></span>'
        rendered.append(f'<td class="number" data-label="{label}">{_inline(cell)}{bar}</td>')
    return rendered


def _inline(text: Text) -> str:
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


def _policy_source(script: str) -> str:
    digest = hashlib.sha256(script.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
