"""Finds procedures: numbered steps to take, as against numbered facts or rules.

`step_lists` collects whatever is numbered, `steps_to_take` keeps the lists of things to do, and
`procedures` keeps those of them that only some tasks need.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextcap.documents.markdown import fences
from contextcap.documents.markdown.tree import Node, Tree
from contextcap.documents.patterns import lazy_pattern
from contextcap.documents.prose import statements
from contextcap.documents.text import normalised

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
_TEXT_LANGUAGES = (*fences.PLAIN_LANGUAGES, "plaintext")
_TEXT_CHARACTERS = 600
_INTRODUCTION_BYTES = 200
# Steps in the text rank below those in headings of any level.
_TEXT_LEVEL = 7


MIN_STEPS = 4
_MIN_EXPLICIT_STEPS = 3
_ACTION_SHARE = 0.6
_UNANNOUNCED_ACTION_SHARE = 0.75
_UNANNOUNCED_BYTES = 120
_EVERYDAY_SHARE = 0.75
_RULE_OPENING_CHARACTERS = 120

# A job that comes up now and then. It outweighs the patterns below.
_RARE_JOB = lazy_pattern(
    r"\b(?:releas|deploy|publish|migrat|upgrad|roll ?back|hotfix|backport|rotat|onboard|bump|"
    r"changelog|incident|tag\b|desplieg|desplegar|publica[rc]|lanzamiento|déploie)|"
    r"发布|发版|部署|迁移|升级|回滚|發布|發佈|リリース|デプロイ|移行|公開"
)
# Work that every task involves: "before each commit", "development workflow".
_EVERY_TASK = lazy_pattern(
    r"\b(?:(?:every|each|any|all) (?:\w+ )?(?:task|change|commit|pr|pull request|session|edit)s?|"
    r"(?:before|after) (?:\w+ ){0,2}(?:commit|push|submit|finish|complet|open|mak|start|edit)\w*|"
    r"making (?:\w+ ){0,2}changes|(?:development|dev) (?:workflow|loop|cycle)|pre-commit|"
    r"checklist|definition of done|tdd|test-driven|(?:completing|finishing) (?:a )?tasks?|"
    r"mandatory workflow|cada (?:tarea|commit|cambio))\b|"
    r"每次|每个任务|提交前|清单|チェックリスト|毎回|コミット前"
)
# Principles, reference lists, and accounts of what a program does.
_KNOWLEDGE = lazy_pattern(
    r"\b(?:principles?|rules|guidelines|conventions|practices|standards|philosophy|priorit\w+|tips|"
    r"style|commands|how it works|flow|lifecycle|architecture|"
    r"(?:script|installer|it) (?:will|does))\b|"
    r"\b(?:principios|reglas|convenciones|princípios|regras|principes|règles)\b|"
    "原则|规则|规范|约定|最佳实践|命令|原則|規約|ルール|方針|コマンド"
)
# A title or lead-in that promises steps: "How to add a route".
_ANNOUNCEMENT = lazy_pattern(
    r"\b(?:how to|steps?|procedure|process|workflow|runbook|set(?:ting)? ?up|adding|creating|"
    r"to (?:add|create)|cómo|pasos|passos|étapes|procedimiento|proceso)\b|"
    "步骤|步驟|如何|添加|新增|手順|方法|追加"
)
# A title that opens with the word: "Steps", "The process".
_WORK_HEADING = lazy_pattern(r"\W*(?:the )?(?:steps|procedure|process|workflow|instructions)\b")
# "Audit process", and not "Worker process model".
_NAMED_WORK = lazy_pattern(
    r"(?:\b(?:steps|procedure|process|workflow)|手順|ワークフロー|步骤|工作流程?|执行流程)\W{0,4}$"
)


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


class Procedure(NamedTuple):
    first_line: int
    last_line: int
    steps: int


def procedures(tree: Tree) -> list[Procedure]:
    """The steps of jobs that only some tasks need, in order and never overlapping."""
    found: list[Procedure] = []
    for step_list in step_lists(tree):
        if found and step_list.steps[0].first_line <= found[-1].last_line:
            continue
        steps = steps_to_take(step_list)
        if steps and _is_worth_a_skill(step_list, steps):
            found.append(Procedure(steps[0].first_line, steps[-1].last_line, len(steps)))
    return found


def step_lists(tree: Tree) -> list[StepList]:
    """In order of their starts. A list of headings can hold other lists."""
    collector = _StepCollector(tree)
    for block in tree.blocks:
        collector.read_fence(block)
        collector.read(block)
    return collector.found


def is_for_every_task(title: str) -> bool:
    """As "Before each commit" and "Development workflow" are."""
    return bool(_EVERY_TASK.search(title.lower()))


def steps_to_take(step_list: StepList) -> list[Step]:
    """The steps, if the list is one of things to do, and not of facts or rules."""
    steps = list(step_list.steps)
    if len(steps) < 2:
        return []
    if all(step.is_labelled for step in steps):
        return steps
    if step_list.is_headings:
        if _WORK_HEADING.match(step_list.title.lower()):
            return steps
        # Numbered chapters often go on to reference material after the last step.
        while steps and not is_task(steps[-1]):
            steps.pop()
    if len(steps) < 2 or _share_of(steps, is_task) < _ACTION_SHARE:
        return []
    return steps


def fenced_steps(block: Node, tree: Tree) -> list[Step]:
    """The numbered lines of a code block that holds text."""
    if block.kind != "code" or fences.language(block) not in _TEXT_LANGUAGES:
        return []
    return list(_numbered_lines(block, tree))


def is_announced_work(step_list: StepList) -> bool:
    """Under a heading such as "Audit process", steps need no verbs, unless they are rules."""
    steps = step_list.steps
    return len(steps) > 2 and announces_work(step_list.title) and not _are_mostly_rules(steps)


def announces_work(heading: str) -> bool:
    title = heading.lower().strip()
    return bool(_WORK_HEADING.match(title) or _NAMED_WORK.search(title))


def names_knowledge(lowercase_label: str) -> bool:
    return bool(_KNOWLEDGE.search(lowercase_label))


def is_task(step: Step) -> bool:
    return statements.is_action(step.text, is_numbered=True)


class _StepCollector:
    """Gathers steps whose numbers follow one another, though other blocks stand between them."""

    def __init__(self, tree: Tree) -> None:
        self.found: list[StepList] = []
        self._structure = tree
        self._open_by_level: dict[int, StepList] = {}
        self._title_by_level: dict[int, str] = {}
        self._introduction = ""

    def read(self, block: Node) -> None:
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

    def read_fence(self, block: Node) -> None:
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

    def _extend_steps_over(self, block: Node, level: int) -> None:
        for open_level, step_list in self._open_by_level.items():
            if open_level < level or _is_fence_of_last_step(block, step_list):
                _end_last_step(step_list, block.last_line)


def _is_fence_of_last_step(block: Node, step_list: StepList) -> bool:
    """A fence that is not indented ends a list, but still belongs to the step above it."""
    return block.kind == "code" and block.first_line <= step_list.steps[-1].last_line + 2


def _end_last_step(step_list: StepList, last_line: int) -> None:
    step_list.steps[-1] = step_list.steps[-1]._replace(last_line=last_line)


def _steps(block: Node, tree: Tree) -> Iterator[Step]:
    if block.kind == "list" and block.detail:
        yield from _ordered_items(block, tree)
    elif block.kind == "paragraph":
        yield from _numbered_lines(block, tree)
    elif block.kind in ("heading", "list"):
        for part in block.children or [block]:
            text = _beginning(part, tree)
            if step := _marked_step(text, part.first_line, part.last_line):
                yield step


def _ordered_items(block: Node, tree: Tree) -> Iterator[Step]:
    """Markdown numbers the items itself, so "1. 1. 1." counts upwards too."""
    for number, item in enumerate(block.children, int(block.detail)):
        written = _beginning(item, tree).lstrip()
        after_digits = written.lstrip("0123456789")
        text = after_digits[1:].lstrip()  # Without the "." or ")".
        yield Step(number, text, item.first_line, item.last_line)


def _numbered_lines(block: Node, tree: Tree) -> Iterator[Step]:
    lines = normalised(tree.source(block)).split("\n")
    for line_number, line in enumerate(lines, block.first_line):
        if step := _marked_step(line[:_TEXT_CHARACTERS], line_number, block.last_line):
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


def _beginning(block: Node, tree: Tree) -> str:
    end = min(block.end, block.start + _TEXT_CHARACTERS)
    return normalised(tree.text[block.start : end])


def _ending(block: Node, tree: Tree) -> str:
    """Measured in bytes, which hold about as many words in Chinese as in English."""
    ending = tree.source(block).encode()[-_INTRODUCTION_BYTES:]
    return normalised(ending.decode(errors="ignore"))


def _share_of(steps: list[Step], matches: Callable[[Step], bool]) -> float:
    matching = [step for step in steps if matches(step)]
    return len(matching) / len(steps)


def _is_worth_a_skill(step_list: StepList, steps: list[Step]) -> bool:
    is_labelled = steps[0].is_labelled
    if len(steps) < _MIN_EXPLICIT_STEPS:
        return False
    if not is_labelled and _are_mostly_rules(steps):
        return False

    title = step_list.title.lower()
    introduction = step_list.introduction.lower()
    surroundings = f"{title}\n{introduction}"
    if _RARE_JOB.search(surroundings):
        return True
    if _EVERY_TASK.search(surroundings):
        return False

    if is_labelled:
        return True
    if len(steps) < MIN_STEPS:
        return False
    if _share_of(steps, _names_rare_job) > 0.5:
        return True
    if _share_of(steps, _names_everyday_command) > _EVERYDAY_SHARE:
        return False

    labels = [title]
    if introduction.endswith((":", "：")):
        # A lead-in says more about a list than the heading does.
        labels = [introduction, title]
    for label in labels:
        if names_knowledge(label):
            return False
        if _ANNOUNCEMENT.search(label):
            return True
    return step_list.is_headings or _are_clearly_steps(steps)


def _are_clearly_steps(steps: list[Step]) -> bool:
    """For a list whose heading and introduction do not say what it is."""
    size = sum(len(step.text.encode()) for step in steps)
    if size < _UNANNOUNCED_BYTES or not any(map(_is_clear_instruction, steps)):
        return False
    return _share_of(steps, is_task) >= _UNANNOUNCED_ACTION_SHARE


def _is_clear_instruction(step: Step) -> bool:
    """After a bold label, and in Chinese, a verb may as well tell what a program does."""
    return "`" in step.text or (step.text[:1].isascii() and not step.text.startswith("**"))


def _are_mostly_rules(steps: list[Step]) -> bool:
    return _share_of(steps, _opens_with_rule) >= 0.5


def _opens_with_rule(step: Step) -> bool:
    return statements.is_rule(step.text[:_RULE_OPENING_CHARACTERS])


def _names_rare_job(step: Step) -> bool:
    return bool(_RARE_JOB.search(step.text.lower()))


def _names_everyday_command(step: Step) -> bool:
    return statements.names_everyday_command(step.text)
