"""Wording that tells a procedure from knowledge."""

import re
from typing import NamedTuple

from contextcap.documents.markdown import Block, Structure

MIN_STEPS = 4

_ACTION_VERBS = frozenset(
    """add analyze apply ask build bump call check click clone commit configure confirm copy create
    delete deploy download edit execute export fetch find fix generate identify implement install
    invoke launch load merge move open publish pull push read rebase register remove rename report
    restart review run save scan search select send set start stop submit tag test update upload
    validate verify wait write""".split()  # noqa: SIM905
)
_UNSPACED_VERBS = re.compile(
    "运行|执行|创建|添加|更新|检查|提交|推送|部署|安装|実行|作成|追加|確認"
)
_FIRST_WORD = re.compile(r"\s*\d+[.)]\s+[*_]*([A-Za-z]+)")
_STEP_HEADING = re.compile(r"#*\s*(?:(?:step|phase|stage|步骤|ステップ)\s*\d|\d+[.)])", re.I)
_COMMAND = re.compile(r"`(?:[a-z][\w.-]* [^`\n]|\.?/?(?:scripts?|bin)/)")


class Procedure(NamedTuple):
    first_line: int
    last_line: int
    steps: int


def _starts_with_action(text: str) -> bool:
    word = _FIRST_WORD.match(text)
    return word[1].lower() in _ACTION_VERBS if word else bool(_UNSPACED_VERBS.search(text[:24]))


def _is_procedure(block: Block, structure: Structure) -> bool:
    if block.detail != "ordered" or len(block.children) < MIN_STEPS:
        return False
    actions = sum(_starts_with_action(structure.source(item)) for item in block.children)
    return actions >= 0.6 * len(block.children)


def procedures(structure: Structure) -> list[Procedure]:
    return [
        Procedure(block.first_line, block.last_line, len(block.children))
        for block in structure.blocks
        if block.kind == "list" and _is_procedure(block, structure)
    ]


def has_actions(structure: Structure) -> bool:
    """Whether there is any step, command or script to carry out."""
    for block in structure.every_block:
        if block.kind == "code" or block.detail == "ordered":
            return True
        if block.kind == "heading" and _STEP_HEADING.match(structure.source(block)):
            return True
    return bool(_COMMAND.search(structure.data.decode()))
