"""Numbered steps, whether they are written as a list, as headings or as plain lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.markdown.tree import Block, Structure, plain
from contextcap.prose import statements
from contextcap.text.patterns import lazy_pattern

_MARKER = lazy_pattern(
    r"""[^\w\n]{0,12}  # Bullets, emphasis or an emoji.
    (?:(?P<step>step|pass?o|étape|schritt|шаг|단계|
        步骤|步驟|ステップ|手順|第(?=.{1,2}步))|(?P<phase>phase|stage|fase|阶段|フェーズ))?
    [ ]?(?P<number>\d{1,3}(?!\d|\.\d)|[一二三四五六七八九十])  # Not "1.2" or a year.
    (?(step)步?|(?(phase)|(?=[.)、．:：]|[ ][-–—])))  # A bare number needs punctuation.
    [\W_]{0,8}?(?=[\w`]|$)  # Whatever stands between the number and the text.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NUMERALS = "一二三四五六七八九十"
_TEXT_LANGUAGES = (*statements.PLAIN_LANGUAGES, "plaintext")
_TEXT_BYTES = 600
_INTRODUCTION_BYTES = 200
# Steps in the text rank below those in headings of any level.
_TEXT_LEVEL = 7


class Step(NamedTuple):
    number: int
    text: str
    """How it begins, without its number."""
    first_line: int
    last_line: int
    is_labelled: bool = False
    """It calls itself a step: "Step 2", not just "2."."""
    is_phase: bool = False


class StepList(NamedTuple):
    steps: list[Step]
    title: str
    """The heading that it stands under."""
    introduction: str
    """The paragraph just before it."""
    is_headings: bool


def step_lists(structure: Structure) -> list[StepList]:
    """In order of their starts. A list of headings can hold other lists."""
    collector = _Collector(structure)
    for block in structure.blocks:
        collector.read_fence(block)
        collector.read(block)
    return collector.found


def fenced_steps(block: Block, structure: Structure) -> list[Step]:
    """The numbered lines of a code block that holds text."""
    if block.kind != "code" or statements.language(block) not in _TEXT_LANGUAGES:
        return []
    return list(_numbered_lines(block, structure))


class _Collector:
    """Gathers steps whose numbers follow one another, though other blocks stand between them."""

    def __init__(self, structure: Structure) -> None:
        self.found: list[StepList] = []
        self._structure = structure
        self._open_by_level: dict[int, StepList] = {}
        self._title_by_level: dict[int, str] = {}
        self._introduction = ""

    def read(self, block: Block) -> None:
        steps = list(_steps(block, self._structure))
        level = _TEXT_LEVEL
        if block.kind == "heading":
            level = int(block.detail)
            self._close_sections(level, is_numbered=bool(steps))
        for step in steps:
            self._add(step, level)
        self._extend_steps_over(block, level)

        if block.kind == "heading":
            self._title_by_level[level] = _beginning(block, self._structure)
        if block.kind == "paragraph":
            self._introduction = _ending(block, self._structure)
        elif block.kind != "html":
            self._introduction = ""

    def read_fence(self, block: Block) -> None:
        """Its steps are a list of their own, which spans the whole block."""
        steps = fenced_steps(block, self._structure)
        if len(steps) < 2 or steps[-1].number != steps[0].number + len(steps) - 1:
            return
        steps[0] = steps[0]._replace(first_line=block.first_line)
        self.found.append(StepList(steps, self._title(), self._introduction, is_headings=False))

    def _title(self) -> str:
        return self._title_by_level.get(max(self._title_by_level, default=0), "")

    def _close_sections(self, level: int, is_numbered: bool) -> None:
        for closed in range(level, _TEXT_LEVEL + 1):
            self._title_by_level.pop(closed, None)
            may_continue = is_numbered and closed == level
            if not may_continue:
                self._open_by_level.pop(closed, None)

    def _add(self, step: Step, level: int) -> None:
        step_list = self._open_by_level.get(level)
        if step_list is None or step.number != step_list.steps[-1].number + 1:
            step_list = self._start_list(level)
        elif level == _TEXT_LEVEL:
            _end_last_step(step_list, step.first_line - 1)
        step_list.steps.append(step)

    def _start_list(self, level: int) -> StepList:
        step_list = StepList([], self._title(), self._introduction, is_headings=level < _TEXT_LEVEL)
        self._open_by_level[level] = step_list
        self.found.append(step_list)
        return step_list

    def _extend_steps_over(self, block: Block, level: int) -> None:
        for open_level, step_list in self._open_by_level.items():
            if open_level < level or _is_fence_of_last_step(block, step_list):
                _end_last_step(step_list, block.last_line)


def _is_fence_of_last_step(block: Block, step_list: StepList) -> bool:
    """A fence that is not indented ends a list, but still belongs to the step above it."""
    return block.kind == "code" and block.first_line <= step_list.steps[-1].last_line + 2


def _end_last_step(step_list: StepList, last_line: int) -> None:
    step_list.steps[-1] = step_list.steps[-1]._replace(last_line=last_line)


def _steps(block: Block, structure: Structure) -> Iterator[Step]:
    if block.kind == "list" and block.detail == "ordered":
        yield from _ordered_items(block, structure)
    elif block.kind == "paragraph":
        yield from _numbered_lines(block, structure)
    elif block.kind in ("heading", "list"):
        for part in block.children or [block]:
            text = _beginning(part, structure)
            if step := _marked_step(text, part.first_line, part.last_line):
                yield step


def _ordered_items(block: Block, structure: Structure) -> Iterator[Step]:
    """Markdown numbers the items itself, so "1. 1. 1." counts upwards too."""
    opening = _beginning(block, structure).lstrip()
    digits = re.split(r"\D", opening, maxsplit=1)[0]
    first_number = int(digits or 1)
    for number, item in enumerate(block.children, first_number):
        written = _beginning(item, structure).lstrip()
        after_digits = written.lstrip("0123456789")
        text = after_digits[1:].lstrip()  # Without the "." or ")".
        yield Step(number, text, item.first_line, item.last_line)


def _numbered_lines(block: Block, structure: Structure) -> Iterator[Step]:
    lines = plain(structure.data[block.start : block.end]).split("\n")
    for line_number, line in enumerate(lines, block.first_line):
        if step := _marked_step(line[:_TEXT_BYTES], line_number, block.last_line):
            yield step


def _marked_step(text: str, first_line: int, last_line: int) -> Step | None:
    marker = _MARKER.match(text)
    if marker is None:
        return None
    return Step(
        _number(marker["number"]),
        text[marker.end() :],
        first_line,
        last_line,
        is_labelled=bool(marker["step"]),
        is_phase=bool(marker["phase"]),
    )


def _number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    return _NUMERALS.index(written) + 1


def _beginning(block: Block, structure: Structure) -> str:
    end = min(block.end, block.start + _TEXT_BYTES)
    return plain(structure.data[block.start : end])


def _ending(block: Block, structure: Structure) -> str:
    start = max(block.start, block.end - _INTRODUCTION_BYTES)
    return plain(structure.data[start : block.end])
