"""Counts the signals in each section of a document."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from contextcap.markdown.sections import Section, sections
from contextcap.markdown.tree import Block, Structure
from contextcap.prose import signals, statements
from contextcap.prose.steps import Step, runs

WORDS = "words"
# These are counted in words...
STEPS, REFERENCE, SAMPLES = "steps", "reference", "samples"
# ...and these by occurrence.
TOOL_CALLS, ACTION_VERBS, USER_TRIGGERS = "tool_calls", "action_verbs", "user_triggers"
ALWAYS_NEEDED, ON_DEMAND = "always_needed", "on_demand"
_EVERYDAY_CALLS = "everyday_calls"

Evidence = Counter[str]

_SAMPLE_DISCOUNT = 3
_TOOL = re.compile(
    r"\b(?:Read|Write|Edit|Bash|Grep|Glob|Task|Agent)(?:\(|\** tool\b)|\w` tool\b|"
    r"\b(?:WebFetch|WebSearch|AskUserQuestion|TodoWrite|mcp__\w|Invoke-[A-Z])"
)
_INVOCATION = re.compile(
    r"\b(?:when(?:ever)? (?:a |the )?users? (?:asks?|says?|requests?|wants?|types?|runs?|invokes?)|"
    r"when asked|use this (?:\w+ )?when|trigger(?:s:| phrases))|"
    r"\$arguments|当用户|用户(?:要求|请求|说)"
)
# A whole document is to be used on demand if it calls itself a skill, or lists its occasions.
_SELF_DESCRIPTION = re.compile(
    r"\bthis (?:skill|slash command)\b|\$arguments|[本此]技能|このスキル", re.IGNORECASE
)
_OCCASION_HEADING = re.compile(
    r"\W*(?:when (?:not )?to (?:use|apply|activate|invoke|run|trigger)(?: this\b| it\b|\W*$)|"
    r"(?:use when|triggers?|activation)\W*$|何时(?:使用|激活|启用)|使用时机|触发条件|適用場面|"
    r"使用(?:時期|する?タイミング)|いつ使)"
)
# In a shell block: a variable that is only set, a comment, a fence or a drawing.
_NO_COMMAND = re.compile(r"(?:export )?\w+=(?![\"']?\$\()\S*(?:\s+#.*)?$|[^\w$./!(\[\"'~]|~~~")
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
    step_lines = _step_lines(structure)
    found = sections(structure)
    if sum(bool(section.blocks) for section in found) == 1:
        parts = [part for section in found for part in _parts(section, step_lines)]
        found = parts if len(parts) > 1 else found
    for section in found:
        evidence = _in_section(section, structure, step_lines)
        if evidence[WORDS]:
            yield section, evidence


def _step_lines(structure: Structure) -> set[int]:
    code = [block for block in structure.every_block if block.kind == "code"]
    shell_lines = {block.first_line for block in code if statements.is_shell(block, structure)}
    lines = {block.first_line for block in code if signals.has_fenced_steps(block, structure)}
    for run in runs(structure):
        steps = signals.steps_to_take(run)
        # Phases with commands in them are work to do. Without, they may be a roadmap.
        if not steps and run.steps[0].is_phase and not shell_lines.isdisjoint(_span(run.steps)):
            steps = run.steps
        if not steps and signals.is_announced_work(run):
            steps = run.steps
        lines.update(_span(steps) if steps else ())
    return lines


def _span(steps: list[Step]) -> range:
    return range(steps[0].first_line, steps[-1].last_line + 1)


def _in_section(section: Section, structure: Structure, step_lines: set[int]) -> Evidence:
    evidence = _in_wording(section.title)
    # A lone verb, or one in Chinese, reads just as well as the name of a topic.
    is_task = (
        section.title[:2].isascii() and " " in section.title and statements.is_action(section.title)
    )
    evidence[ACTION_VERBS] += is_task
    evidence[ON_DEMAND] = len(_SELF_DESCRIPTION.findall(section.title))
    item_end = 0
    for block in section.blocks:
        if block.kind == "item":
            item_end = max(item_end, block.end)
        if block.kind in (*statements.TEXT_KINDS, "code"):
            is_step = block.first_line in step_lines or (is_task and block.kind == "code")
            evidence.update(_in_block(block, structure, is_step, block.start < item_end))
    if _OCCASION_HEADING.match(section.title.lower()):
        # Its list names occasions, and is not there to be looked up.
        evidence[USER_TRIGGERS] += 1
        evidence[REFERENCE] = evidence[ALWAYS_NEEDED] = 0
        # Further down, it is about one tool or pattern and not the document.
        evidence[ON_DEMAND] += section.level <= 2
    if not evidence[STEPS] and evidence[_EVERYDAY_CALLS] >= evidence[TOOL_CALLS]:
        # A list of the project's build and test commands, with a few others among them.
        evidence[TOOL_CALLS] = 0
    return evidence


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
        evidence[REFERENCE if calls else SAMPLES] = words * (2 * evidence[TOOL_CALLS] <= len(calls))
    else:
        evidence = _in_wording(text)
        evidence.update(_in_commands(statements.commands_in(text), is_step))
        evidence[TOOL_CALLS] += len(_TOOL.findall(text))
        if block.kind == "table":
            evidence[REFERENCE] = words
        else:
            evidence.update(_in_sentences(text, is_listed))
    evidence[WORDS] = words
    # In a list or a table, "this skill" is mostly an entry in an index of skills.
    if not is_listed and block.kind != "table":
        evidence[ON_DEMAND] = len(_SELF_DESCRIPTION.findall(text))
    if is_step:
        evidence[STEPS], evidence[REFERENCE], evidence[SAMPLES] = words, 0, 0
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
            USER_TRIGGERS: invocations + others,
            ALWAYS_NEEDED: len(_ABOUT_THE_PROJECT.findall(text)),
        }
    )


def _shell_lines(code: str) -> list[str]:
    lines = (line.strip() for line in code.replace("\\\n", " ").split("\n"))
    return [line for line in lines if line and not _NO_COMMAND.match(line)]


def _in_commands(commands: list[str], is_step: bool) -> Evidence:
    return Counter(
        TOOL_CALLS if is_step or not statements.is_everyday(command) else _EVERYDAY_CALLS
        for command in commands
    )


def _count_words(text: str) -> int:
    return len(_WORD.findall(text))
