"""What tells a procedure from knowledge, for the placement rules and for `classify`."""

import re
from itertools import dropwhile
from typing import NamedTuple

from contextcap.markdown.tree import Block, Structure
from contextcap.prose import statements
from contextcap.prose.steps import Run, Step, runs

MIN_STEPS = 4
_MIN_EXPLICIT_STEPS = 3
_ACTION_SHARE = 0.6
_UNANNOUNCED_ACTION_SHARE = 0.75
_UNANNOUNCED_BYTES = 120
_INSTRUCTION_SHARE = 0.25

# A job that comes up now and then. It outweighs the patterns below.
_RARE_JOB = re.compile(
    r"\b(?:releas|deploy|publish|migrat|upgrad|roll ?back|hotfix|backport|rotat|onboard|bump|"
    r"changelog|incident|tag\b)|发布|发版|部署|迁移|升级|回滚|發布|發佈|リリース|デプロイ|移行|公開"
)
_EVERY_TASK = re.compile(
    r"\b(?:(?:every|each|any|all) (?:\w+ )?(?:task|change|commit|pr|pull request|session|edit)s?|"
    r"(?:before|after) (?:\w+ ){0,2}(?:commit|push|submit|finish|complet|open|mak|start|edit)\w*|"
    r"making (?:\w+ ){0,2}changes|(?:development|dev) (?:workflow|loop|cycle)|pre-commit|"
    r"checklist|definition of done|tdd|test-driven|(?:completing|finishing) (?:a )?tasks?|"
    r"mandatory workflow)\b|每次|每个任务|提交前|清单|チェックリスト|毎回|コミット前"
)
# Principles, reference lists, and accounts of what a program does.
_KNOWLEDGE = re.compile(
    r"\b(?:principles?|rules|guidelines|conventions|practices|standards|philosophy|priorit\w+|tips|"
    r"style|commands|how it works|flow|lifecycle|architecture|"
    r"(?:script|installer|it) (?:will|does))\b|"
    "原则|规则|规范|约定|最佳实践|命令|原則|規約|ルール|方針|コマンド"
)
_ANNOUNCEMENT = re.compile(
    r"\b(?:how to|steps?|procedure|process|workflow|runbook|set(?:ting)? ?up|adding|creating|"
    r"to (?:add|create))\b|步骤|步驟|如何|添加|新增|手順|方法|追加"
)
_WORK_HEADING = re.compile(r"\W*(?:the )?(?:steps|procedure|process|workflow|instructions)\b")
# "Audit process", and not "Worker process model".
_NAMED_WORK = re.compile(
    r"(?:\b(?:steps|procedure|process|workflow)|手順|ワークフロー|步骤|工作流程?|执行流程)\W{0,4}$"
)
# A call of a tool or of a slash command, in a block that names no language.
_CALL = re.compile(r"^ {0,8}(?:[a-z][\w.]{2,80}\(|/[a-z][\w:-]{1,40}+ [-<\w])", re.MULTILINE)
_TOLD_TO_RUN = re.compile(r"\b(?:Run|Execute|Invoke) `")
_NUMBERED_LINE = re.compile(r"^ {0,8}(?:\d\d?[.)]|Step \d\d?:) (.+)", re.MULTILINE)
_DATA_LANGUAGES = frozenset(
    ("", "text", "txt", "json", "jsonc", "yaml", "yml", "toml", "ini", "xml", "csv", "mermaid")
)


class Procedure(NamedTuple):
    first_line: int
    last_line: int
    steps: int


def procedures(structure: Structure) -> list[Procedure]:
    """The steps of jobs that only some tasks need, in order and never overlapping."""
    found: list[Procedure] = []
    for run in runs(structure):
        is_inside = bool(found) and run.steps[0].first_line <= found[-1].last_line
        steps = [] if is_inside else steps_to_take(run)
        if steps and _is_worth_a_skill(run, steps):
            found.append(Procedure(steps[0].first_line, steps[-1].last_line, len(steps)))
    return found


def steps_to_take(run: Run) -> list[Step]:
    """The steps, if the run is one of things to do, and not of facts or rules."""
    steps = run.steps
    if len(steps) < 2:
        return []
    if all(step.is_labelled for step in steps):
        return steps
    if run.is_headings and _WORK_HEADING.match(run.title.lower()):
        return steps
    if run.is_headings:
        # Numbered chapters often go on to reference material after the last step.
        steps = list(dropwhile(lambda step: not _is_task(step), reversed(steps)))[::-1]
    return steps if len(steps) > 1 and _share_of_tasks(steps) >= _ACTION_SHARE else []


def is_announced_work(run: Run) -> bool:
    """Under a heading such as "Audit process", steps need no verbs, unless they are rules."""
    return len(run.steps) > 2 and _announces_work(run.title) and not _are_mostly_rules(run.steps)


def _is_task(step: Step) -> bool:
    return statements.is_action(step.text, is_numbered=True)


def _share_of_tasks(steps: list[Step]) -> float:
    return sum(map(_is_task, steps)) / len(steps)


def _is_worth_a_skill(run: Run, steps: list[Step]) -> bool:
    is_labelled = steps[0].is_labelled
    if len(steps) < _MIN_EXPLICIT_STEPS or (not is_labelled and _are_mostly_rules(steps)):
        return False
    title, introduction = run.title.lower(), run.introduction.lower()
    if _RARE_JOB.search(f"{title}\n{introduction}"):
        return True
    if _EVERY_TASK.search(f"{title}\n{introduction}"):
        return False
    if is_labelled or len(steps) < MIN_STEPS:
        return is_labelled
    if 2 * sum(bool(_RARE_JOB.search(step.text.lower())) for step in steps) > len(steps):
        return True
    if _are_everyday_commands(steps):
        return False
    # A lead-in says more about a list than the heading does.
    for label in (introduction if introduction.endswith((":", "：")) else "", title):
        if _KNOWLEDGE.search(label) or _ANNOUNCEMENT.search(label):
            return not _KNOWLEDGE.search(label)
    return run.is_headings or _speak_for_themselves(steps)


def _speak_for_themselves(steps: list[Step]) -> bool:
    return (
        sum(len(step.text.encode()) for step in steps) >= _UNANNOUNCED_BYTES
        and any(map(_is_plain_order, steps))
        and _share_of_tasks(steps) >= _UNANNOUNCED_ACTION_SHARE
    )


def _is_plain_order(step: Step) -> bool:
    """After a label, and in Chinese, a verb may as well tell what a program does."""
    return "`" in step.text or (step.text[:1].isascii() and not step.text.startswith("**"))


def _are_mostly_rules(steps: list[Step]) -> bool:
    return 2 * sum(statements.is_rule(step.text[:120]) for step in steps) >= len(steps)


def _are_everyday_commands(steps: list[Step]) -> bool:
    commands = (statements.commands_in(step.text) for step in steps)
    everyday = sum(any(map(statements.is_everyday, found)) for found in commands)
    return everyday > 0.75 * len(steps)


def has_actions(structure: Structure) -> bool:
    """Whether there is any step, command or script to carry out."""
    if any(b.kind == "code" and _is_runnable(b, structure) for b in structure.every_block):
        return True
    texts = [
        statements.own_text(block, structure)
        for block in structure.every_block
        if block.kind in statements.TEXT_KINDS
    ]
    if any(map(statements.commands_in, texts)) or any(map(_is_sequence, runs(structure))):
        return True
    if _opens_with_task(structure) or any(map(_TOLD_TO_RUN.search, texts)):
        return True
    said = [sentence for text in texts for sentence in statements.sentences(text)]
    orders = list(map(_is_order, said))
    headings = (structure.source(block) for block in structure.blocks if block.kind == "heading")
    is_announced = any(map(_announces_work, headings))
    return any(orders) and (is_announced or sum(orders) >= _INSTRUCTION_SHARE * len(said))


def _opens_with_task(structure: Structure) -> bool:
    """Whether its first sentence, after any quoted notes, gives the reader a task or a role."""
    blocks = (block for block in structure.blocks if block.kind in ("paragraph", "html", "list"))
    texts = (statements.own_text((block.children or [block])[0], structure) for block in blocks)
    opening = next((sentence for text in texts for sentence in statements.sentences(text)), "")
    return _is_order(opening) or opening.startswith("You are ")


def _is_order(sentence: str) -> bool:
    return statements.is_action(sentence) and not statements.is_rule(sentence)


def _announces_work(heading: str) -> bool:
    title = heading.lower().strip()
    return bool(_WORK_HEADING.match(title) or _NAMED_WORK.search(title))


def has_fenced_steps(block: Block, structure: Structure) -> bool:
    """Whether a block of plain text is a numbered list of things to do."""
    if statements.language(block) not in statements.PLAIN_LANGUAGES:
        return False
    lines = _NUMBERED_LINE.findall(structure.source(block))
    tasks = sum(statements.is_action(line, is_numbered=True) for line in lines)
    return tasks > 1 and 2 * tasks >= len(lines)


def _is_runnable(block: Block, structure: Structure) -> bool:
    language = statements.language(block)
    return (
        language not in _DATA_LANGUAGES
        or statements.is_shell(block, structure)
        or has_fenced_steps(block, structure)
        or (language in statements.PLAIN_LANGUAGES and bool(_CALL.search(structure.source(block))))
    )


def _is_sequence(run: Run) -> bool:
    """Errs towards yes: a skill that numbers anything but principles probably means steps."""
    # In a skill, a "flow" is mostly the agent's own and not a program's.
    if _KNOWLEDGE.search(run.title.lower().replace("flow", "")):
        return run.steps[0].is_labelled or _share_of_tasks(run.steps) == 1
    return is_announced_work(run) or any(step.is_labelled or _is_task(step) for step in run.steps)
