"""Procedures: numbered steps to take, as against numbered facts or rules."""

from collections.abc import Callable
from typing import NamedTuple

from contextcap.markdown.tree import Structure
from contextcap.prose import statements
from contextcap.prose.steps import Step, StepList, step_lists
from contextcap.text.patterns import lazy_pattern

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


class Procedure(NamedTuple):
    first_line: int
    last_line: int
    steps: int


def procedures(structure: Structure) -> list[Procedure]:
    """The steps of jobs that only some tasks need, in order and never overlapping."""
    found: list[Procedure] = []
    for step_list in step_lists(structure):
        if found and step_list.steps[0].first_line <= found[-1].last_line:
            continue
        steps = steps_to_take(step_list)
        if steps and _is_worth_a_skill(step_list, steps):
            found.append(Procedure(steps[0].first_line, steps[-1].last_line, len(steps)))
    return found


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
    return step_list.is_headings or _need_no_announcement(steps)


def _need_no_announcement(steps: list[Step]) -> bool:
    size = sum(len(step.text.encode()) for step in steps)
    if size < _UNANNOUNCED_BYTES or not any(map(_is_plain_order, steps)):
        return False
    return _share_of(steps, is_task) >= _UNANNOUNCED_ACTION_SHARE


def _is_plain_order(step: Step) -> bool:
    """After a label, and in Chinese, a verb may as well tell what a program does."""
    return "`" in step.text or (step.text[:1].isascii() and not step.text.startswith("**"))


def _are_mostly_rules(steps: list[Step]) -> bool:
    return _share_of(steps, _opens_with_rule) >= 0.5


def _opens_with_rule(step: Step) -> bool:
    return statements.is_rule(step.text[:_RULE_OPENING_CHARACTERS])


def _names_rare_job(step: Step) -> bool:
    return bool(_RARE_JOB.search(step.text.lower()))


def _names_everyday_command(step: Step) -> bool:
    return statements.names_everyday_command(step.text)
