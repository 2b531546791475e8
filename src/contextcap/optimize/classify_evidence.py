"""Counts the signals in each section of a document."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from contextcap.documents import signals, statements
from contextcap.documents.markdown import Block, Structure
from contextcap.documents.sections import Section, sections
from contextcap.documents.steps import runs

WORDS = "words"
# These are counted in words...
STEPS, REFERENCE = "steps", "reference"
# ...and these by occurrence.
TOOL_CALLS, ACTION_VERBS, USER_TRIGGERS = "tool_calls", "action_verbs", "user_triggers"
ALWAYS_NEEDED, INVOCATIONS = "always_needed", "invocations"
_EVERYDAY_CALLS = "everyday_calls"

Evidence = Counter[str]

_SAMPLE_DISCOUNT = 3
_TOOL = re.compile(
    r"\b(?:Read|Write|Edit|Bash|Grep|Glob|Task|Agent)(?:\(|`? tool\b)|"
    r"\b(?:WebFetch|WebSearch|AskUserQuestion|TodoWrite|mcp__\w|Invoke-[A-Z])"
)
# The text says when it is to be used.
_INVOCATION = re.compile(
    r"\b(?:when(?:ever)? (?:a |the )?users? (?:asks?|says?|requests?|wants?|types?|runs?|invokes?)|"
    r"when asked|this (?:skill|slash command)|use this (?:\w+ )?when|trigger(?:s:| phrases))|"
    r"^when to use(?: this\b|$)|\$arguments|当用户|用户(?:要求|请求|说)|本技能|このスキル"
)
_DIALOGUE = re.compile(r"\bthe user(?![-\w])|询问用户|ユーザー[がに]")
# `/deploy` alone could be a route or a folder, so the words around it must say that it is typed.
_SLASH_COMMAND = re.compile(
    r"\b(?:runs?|types?|invokes?|invoked (?:with|by|as|via)|usage:|command:?) `?"
    r"/[a-z][\w:-]{1,40}+(?![/\w]|\.\w)|"
    r"(?<![\w/.])/[a-z][\w:-]{1,40}+`? (?:slash )?(?:command|skill)\b"
)
_ABOUT_THE_PROJECT = re.compile(
    r"\b(?:(?:this|the|our) (?:repo|repository|monorepo|codebase|project|package|directory|folder)|"
    r"we (?:use|prefer|keep)|conventions?|architecture|lives? in|located in|defined in|"
    r"(?:every|each|all) (?:sessions?|tasks?|turns?))\b|本项目|约定|规范|架构|規約|このリポジトリ"
)
_CONVENTION = re.compile(r"\W*(?:use|keep|follow|put|place|name|no|only|treat|ensure)\b", re.I)
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[ぁ-ヿ一-鿿]{1,2}|[^\Wぁ-ヿ一-鿿]+")


def evidence_by_section(structure: Structure) -> Iterator[tuple[Section, Evidence]]:
    step_lines = {
        line
        for run in runs(structure)
        for step in signals.steps_to_take(run)
        for line in range(step.first_line, step.last_line + 1)
    }
    found = sections(structure)
    if sum(bool(section.blocks) for section in found) == 1:
        found = [part for section in found for part in _parts(section, step_lines)]
    for section in found:
        evidence: Evidence = Counter()
        item_end = 0
        for block in section.blocks:
            if block.kind == "item":
                item_end = max(item_end, block.end)
            if block.kind in (*statements.TEXT_KINDS, "code"):
                is_step, is_listed = block.first_line in step_lines, block.start < item_end
                evidence.update(_in_block(block, structure, is_step, is_listed))
        if evidence[WORDS]:
            evidence.update(_in_wording(section.title))
            if not evidence[STEPS] and evidence[_EVERYDAY_CALLS] >= evidence[TOOL_CALLS]:
                # A list of the project's build and test commands, with a few others among them.
                evidence[TOOL_CALLS] = 0
            yield section, evidence


def _parts(section: Section, step_lines: set[int]) -> Iterator[Section]:
    """Where no headings divide a document, its steps are judged apart from the rest."""
    for _, group in groupby(section.blocks, lambda block: block.first_line in step_lines):
        blocks = list(group)
        last_line = max(block.last_line for block in blocks)
        yield Section("", 0, blocks[0].first_line, last_line, blocks)


def _in_block(block: Block, structure: Structure, is_step: bool, is_listed: bool) -> Evidence:
    text = statements.own_text(block, structure)
    words = _count_words(text)
    if block.kind == "code":
        calls = _shell_lines(text) if statements.is_shell(block, structure) else []
        evidence = _in_commands(calls, is_step)
        # A long sample says no more about its section than a short one.
        words = words if calls else -(-words // _SAMPLE_DISCOUNT)
        # A block that is mostly build and test commands is there to be looked up.
        evidence[REFERENCE] = words * (2 * evidence[TOOL_CALLS] <= len(calls))
    else:
        evidence = _in_wording(text)
        evidence.update(_in_commands(statements.commands_in(text), is_step))
        evidence[TOOL_CALLS] += len(_TOOL.findall(text))
        if block.kind == "table":
            evidence[REFERENCE] = words
        else:
            evidence.update(_in_sentences(text, is_listed))
    evidence[WORDS] = words
    if is_step:
        evidence[STEPS], evidence[REFERENCE] = words, 0
    return evidence


def _in_sentences(text: str, is_listed: bool) -> Evidence:
    evidence: Evidence = Counter()
    for sentence in statements.sentences(text):
        is_rule = statements.is_rule(sentence) or bool(_CONVENTION.match(sentence))
        evidence[ALWAYS_NEEDED] += is_rule
        if not is_rule and statements.is_action(sentence) and not _names_everyday_command(sentence):
            evidence[ACTION_VERBS] += 1
        elif is_listed:
            evidence[REFERENCE] += _count_words(sentence)
    return evidence


def _names_everyday_command(sentence: str) -> bool:
    """As in "Test: `make test`". "Run `make test`" is an order."""
    is_order = sentence.lower().lstrip("-*0123456789.) ").startswith(("run ", "then ", "execute "))
    return not is_order and any(map(statements.is_everyday, statements.commands_in(sentence)))


def _in_wording(text: str) -> Evidence:
    text, invocations = _INVOCATION.subn(" ", text.lower())
    others = len(_DIALOGUE.findall(text)) + len(_SLASH_COMMAND.findall(text))
    return Counter(
        {
            INVOCATIONS: invocations,
            USER_TRIGGERS: invocations + others,
            ALWAYS_NEEDED: len(_ABOUT_THE_PROJECT.findall(text)),
        }
    )


def _shell_lines(code: str) -> list[str]:
    lines = (line.strip() for line in code.replace("\\\n", " ").split("\n"))
    return [line for line in lines if line and not line.startswith(("#", "```", "~~~"))]


def _in_commands(commands: list[str], is_step: bool) -> Evidence:
    return Counter(
        TOOL_CALLS if is_step or not statements.is_everyday(command) else _EVERYDAY_CALLS
        for command in commands
    )


def _count_words(text: str) -> int:
    return len(_WORD.findall(text))
