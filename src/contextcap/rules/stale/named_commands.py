"""Finds the scripts, targets, recipes, tasks and extras that a text tells the agent to use."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.documents.markdown.regions import PLAIN_BLOCK, PROSE, SHELL, Span
from contextcap.documents.patterns import lazy_pattern

# A sieve for lines. It is far quicker without a `\b` in front, and "npm" covers pnpm.
_RUNNER_OR_CD = lazy_pattern(r"(?:npm|yarn|bun|make|just|mise|task|uv|poetry|pip3?|cd|pushd) ")
_CD = frozenset(("cd ", "pushd "))
_COMMAND = lazy_pattern(
    r"(?:^|&&|\|\||;)[\s$]*+(?:\w+=\S*+\s+)*+"
    r"(?P<runner>npm|pnpm|yarn|bun|make|just|mise|task|uv|poetry)"
    r"(?P<arguments>(?:[ \t]++[^\s;&|#]++)++)"
)
# Outside code, only this cannot be a sentence.
# ASCII, since Chinese and Japanese put no space between it and the next word.
_IN_PROSE = lazy_pattern(
    r"\b(?P<runner>npm|pnpm)(?P<arguments> run [\w-]++:[\w:-]++)(?![*<{\[/]|\.\w)", re.ASCII
)
_EXTRAS = lazy_pattern(
    r"""pip3? install .*?(?<=[\s"'])\./?\[([\w,. -]+)\]"""
    r"""|(?:(?<=\s)--extras?[ =]|(?<=poetry install )-E )(["'][\w. -]+|[\w.-]+)"""
)
_ENTERS = lazy_pattern(r"\b(?:cd|pushd) ([^\s;&`]+)")
_ARGUMENT = lazy_pattern(r"""(?:"[^"]*+"?|'[^']*+'?|[^\s"'])++""")
_NAME = lazy_pattern(r"[A-Za-z](?:[\w:-]*\w)?", re.ASCII)
_SELECTS_PACKAGE = lazy_pattern(
    r"(?:-[CF]|--(?:filter|prefix|dir|directory|cwd|workspace|package|project)|workspace)(?:=(.*))?"
)
_TAKES_NOTHING = lazy_pattern(r"-s|-j\d+|--(?:silent|parallel|frozen|locked|no-sync|[\w-]+=.*)")
_SECOND_WORD_OF_PROSE = lazy_pattern(r"sure|it|an?|the|this|that|changes?|use|one|in|to|like")
_COMMAND_BLOCKS = frozenset((SHELL, PLAIN_BLOCK))
_WITHOUT_RUN = ("make", "just", "task")
_ONLY_WITH_RUN = ("mise", "uv", "poetry")
# These work without a script, although they may look like one.
_BUILT_IN = {
    "npm": ("env", "restart"),
    "pnpm": ("clean", "docs", "env", "restart"),
    "yarn": ("check", "generate-lock-entry"),
}
EVERY_PACKAGE = "*"


class NamedCommand(NamedTuple):
    runner: str
    name: str
    may_be_program: bool
    """Whether the runner would also take it for a command of its own, or a dependency's."""
    package: str
    """The folder or package that a flag or an earlier `cd` selects."""
    line: int
    column: int

    @property
    def columns(self) -> tuple[int, int]:
        return self.column, self.column + len(self.name)


def named_commands(document: Document) -> list[NamedCommand]:
    rows = document.derive("named-commands", lambda: list(_find(document)))
    return [NamedCommand._make(row) for row in rows]


def _find(document: Document) -> Iterator[NamedCommand]:
    parts = document.regions
    names_runner: dict[int, bool] = {}  # For each line that is worth reading.
    for number, line in enumerate(document.lines, 1):
        may_be_code = "`" in line or parts.kinds[number] in _COMMAND_BLOCKS or "npm run" in line
        if may_be_code and (hints := _RUNNER_OR_CD.findall(line)):
            names_runner[number] = not _CD.issuperset(hints)
    entered = ""
    for previous, number in pairwise([0, *names_runner]):
        line, kind = document.line(number), parts.kinds[number]
        is_block = kind in _COMMAND_BLOCKS
        if not _COMMAND_BLOCKS.issuperset(parts.kinds[previous + 1 : number + 1]):
            entered = ""
        spans = [Span(line.partition("#")[0], 0)] if is_block else parts.spans_on(number)
        if "cd " in line or "pushd " in line:
            folders = [folder for span in spans for folder in _ENTERS.findall(span.text)]
            entered = folders[-1] if folders else entered
        if not (is_block or kind == PROSE) or not names_runner[number]:
            continue
        found = {start + one.column: one for text, start in spans for one in _in_code(text, kind)}
        for match in _IN_PROSE.finditer(line) if kind == PROSE else ():
            is_outside_code = not any(match[0] in span.text for span in spans)
            if is_outside_code and (command := _command(match)):
                found[command.column] = command
        for column, command in sorted(found.items()):
            yield command._replace(package=command.package or entered, line=number, column=column)


def _in_code(text: str, kind: str) -> Iterator[NamedCommand]:
    for match in _COMMAND.finditer(text):
        # An unlabelled block may hold sentences that start with "make", "just" or "task".
        is_sentence = match["runner"] in _WITHOUT_RUN and len(match[0].split()) > 2
        if not (is_sentence and kind == PLAIN_BLOCK) and (command := _command(match)):
            yield command
    if "--extra" in text or "install" in text:
        selected = re.search(r"--(?:package|project|directory)[ =](\S+)", text)
        for extras in _EXTRAS.finditer(text):
            start = extras.start(1 if extras[1] else 2)
            for name in re.finditer(r"[\w.-]+", extras[1] or extras[2]):
                key, column = re.sub(r"[_.]", "-", name[0]).lower(), start + name.start() + 1
                yield NamedCommand("extra", key, False, selected[1] if selected else "", 0, column)


def _command(match: re.Match[str]) -> NamedCommand | None:
    runner = match["runner"]
    if "--if-present" in match["arguments"]:
        return None
    has_run = False
    package = ""
    words = _ARGUMENT.finditer(match["arguments"])
    for word in words:
        selects = _SELECTS_PACKAGE.fullmatch(word[0])
        if selects or (runner, word[0]) in (("npm", "-w"), ("task", "-d")):
            package = ((selects and selects[1]) or next(words, word)[0]).strip("\"'")
        elif word[0] in ("-r", "--recursive", "--workspaces"):
            package = EVERY_PACKAGE
        elif word[0] in ("run", "run-script") and runner not in _WITHOUT_RUN and not has_run:
            has_run = True
        elif not (_TAKES_NOTHING.fullmatch(word[0]) or re.match(r"\w+=", word[0])):
            break
    else:
        return None
    name = word[0]
    if runner == "just":
        name = name.partition("::")[0]  # The module, whose recipes are in a file of its own.
    if name in _BUILT_IN.get(runner, ()):
        return None
    if not _NAME.fullmatch(name) or _SECOND_WORD_OF_PROSE.fullmatch(name):
        return None
    is_own_command = runner in _ONLY_WITH_RUN or (runner == "npm" and name != "test")
    is_own_command = is_own_command or (runner == "bun" and name in ("test", "build"))
    if is_own_command and not has_run:
        return None
    may_be_program = runner in ("yarn", "bun", "uv", "poetry") or (runner == "pnpm" and not has_run)
    column = match.start("arguments") + word.start() + 1
    return NamedCommand(runner, name, may_be_program, package, 0, column)
