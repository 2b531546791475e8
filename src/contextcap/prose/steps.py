"""Numbered runs of steps, whether they are written as a list, as headings or as plain lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.markdown.tree import Block, Structure, plain

_MARKER = re.compile(
    r"""[^\w\n]{0,12}
    (?:(?P<step>step|步骤|步驟|ステップ|手順|第(?=.{1,2}步))|(?P<phase>phase|stage|阶段|フェーズ))?
    [ ]?(?P<number>\d{1,3}(?!\d|\.\d)|[一二三四五六七八九十])
    (?(step)步?|(?(phase)|(?=[.)、．:：]|[ ][-–—])))  # A bare number needs punctuation.
    [\W_]{0,8}?(?=[\w`]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMERALS = "一二三四五六七八九十"
_TEXT_BYTES = 600


class Step(NamedTuple):
    number: int
    text: str
    """How it begins, without its number."""
    first_line: int
    last_line: int
    is_labelled: bool
    """It calls itself a step: "Step 2", not just "2."."""
    is_phase: bool = False


class Run(NamedTuple):
    steps: list[Step]
    title: str
    """The heading that it stands under."""
    introduction: str
    """The paragraph just before it."""
    is_headings: bool


def runs(structure: Structure) -> list[Run]:
    """In order of their starts. A run of headings can hold other runs."""
    found: list[Run] = []
    # By heading level, with 7 for steps in the text.
    current: dict[int, Run] = {}
    titles: dict[int, str] = {}
    introduction = ""
    for block in structure.blocks:
        level = int(block.detail) if block.kind == "heading" else 7
        steps = list(_steps(block, structure))
        if level < 7:
            titles = {above: title for above, title in titles.items() if above < level}
            deepest = level if steps else level - 1
            current = {above: run for above, run in current.items() if above <= deepest}
        for step in steps:
            run = current.get(level)
            if run is None or step.number != run.steps[-1].number + 1:
                title = titles[max(titles)] if titles else ""
                run = current[level] = Run([], title, introduction, level < 7)
                found.append(run)
            elif level == 7:
                _extend(run, step.first_line - 1)
            run.steps.append(step)
        for above, run in current.items():
            # A fence that is not indented ends a list, but still belongs to the step above it.
            follows = block.kind == "code" and block.first_line <= run.steps[-1].last_line + 2
            if above < level or (above == 7 and follows):
                _extend(run, block.last_line)
        if level < 7:
            titles[level] = _beginning(block, structure)
        if block.kind != "html":
            introduction = _ending(block, structure) if block.kind == "paragraph" else ""
    return found


def _extend(run: Run, last_line: int) -> None:
    run.steps[-1] = run.steps[-1]._replace(last_line=last_line)


def _steps(block: Block, structure: Structure) -> Iterator[Step]:
    if block.detail == "ordered" and block.kind == "list":
        # Markdown numbers the items itself, so "1. 1. 1." counts upwards too.
        first = int(re.split(r"\D", _beginning(block, structure).lstrip(), maxsplit=1)[0] or 1)
        for number, item in enumerate(block.children, first):
            text = _beginning(item, structure).lstrip().lstrip("0123456789")[1:].lstrip()
            yield Step(number, text, item.first_line, item.last_line, False)
    elif block.kind == "paragraph":
        yield from _numbered_lines(block, structure)
    elif block.kind in ("heading", "list"):
        for part in block.children or [block]:
            if step := _marked(_beginning(part, structure), part.first_line, part.last_line):
                yield step


def _numbered_lines(block: Block, structure: Structure) -> Iterator[Step]:
    lines = enumerate(plain(structure.data[block.start : block.end]).split("\n"), block.first_line)
    for number, line in lines:
        if step := _marked(line[:_TEXT_BYTES], number, block.last_line):
            yield step


def _marked(text: str, first_line: int, last_line: int) -> Step | None:
    marker = _MARKER.match(text)
    if marker is None:
        return None
    written = marker["number"]
    number = int(written) if written.isdecimal() else _NUMERALS.index(written) + 1
    labels = bool(marker["step"]), bool(marker["phase"])
    return Step(number, text[marker.end() :], first_line, last_line, *labels)


def _beginning(block: Block, structure: Structure) -> str:
    end = min(block.end, block.start + _TEXT_BYTES)
    return plain(structure.data[block.start : end])


def _ending(block: Block, structure: Structure) -> str:
    start = max(block.start, block.end - _TEXT_BYTES // 3)
    return plain(structure.data[start : block.end])
