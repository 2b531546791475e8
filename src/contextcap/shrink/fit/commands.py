"""The commands that a file gives, and the sections where an agent learns the everyday ones."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from contextcap.documents.markdown.regions import PLAIN_BLOCK, SHELL
from contextcap.repo import paths
from contextcap.rules.stale.manifests import RUNNERS
from contextcap.shrink.fit.activity import Activity, Command, commands_in
from contextcap.shrink.fit.sections import Section
from contextcap.shrink.fit.sources import Source, Sources, is_main_file
from contextcap.shrink.pointers import topic

# A text is a list of commands if it gives one this often.
_TOKENS_PER_COMMAND = 80
_CHECKS = ("build", "test", "lint")
_EVERYDAY_TASKS = (*_CHECKS, "check", "run", "dev")
_FEWEST_NEW_COMMANDS = 3
_LONG_TOKENS = 1000


class Commands:
    def __init__(
        self, source: Source, sections: list[Section], sources: Sources, activity: Activity
    ) -> None:
        self._source = source
        self._sections = sections
        self._sources = sources
        self._activity = activity

    def density(self, section: Section) -> float:
        """1 or more for a text that is about its commands."""
        commands = self.within(section.opening)
        return len(commands) * _TOKENS_PER_COMMAND / max(section.opening_tokens, 1)

    def within(self, lines: range) -> set[Command]:
        return {command for line in lines for command in self._commands.get(line, ())}

    @cached_property
    def sections(self) -> dict[range, bool]:
        """The checklists of what CI runs, and the sections that first or best give each task.

        True for the second kind. A release procedure that also runs the tests is not where an
        agent learns how to.
        """
        told = self._tasks_of_main_files()
        given: set[str | Command] = set()
        in_passing: dict[str | Command, tuple[float, Section]] = {}
        found = {}
        for section in self._sections:
            commands = self.within(section.opening)
            tasks = {command.task or command for command in commands} - told
            density = self.density(section)
            # The title is believed even where the commands are of a tool that is unknown here.
            has_commands = not self.lines.isdisjoint(section.opening)
            named = tasks | (set(_CHECKS) - told if has_commands else set())
            titles = (section.title, *section.outer_titles[-1:] * (density >= 1))
            is_named = any(_is_title_of(task, title) for task in named for title in titles)
            new = (tasks | commands & self._proven) - given if tasks else set()
            everyday = {one for one in commands if one.task in tasks & {*_EVERYDAY_TASKS}}
            is_list = len(everyday - given) >= _FEWEST_NEW_COMMANDS
            if is_named or (density >= 1 and (new or is_list)):
                found[section.opening] = is_named or is_list or not new.isdisjoint(_EVERYDAY_TASKS)
                given |= new | everyday
            for task in tasks:
                is_everyday = task in _EVERYDAY_TASKS or task in self._proven
                if is_everyday and density > in_passing.get(task, (0,))[0]:
                    in_passing[task] = (density, section)
        # Beside lists of commands, one in a long text is more likely part of its subject.
        longest = _LONG_TOKENS if found else math.inf
        for task, (_, section) in in_passing.items():
            if task not in given and section.opening_tokens <= longest:
                found[section.opening] = found.get(section.opening) or task in _EVERYDAY_TASKS
        return found

    @cached_property
    def lines(self) -> set[int]:
        return {line for line, _ in _written_commands(self._source)}

    def _tasks_of_main_files(self) -> set[str | Command]:
        """An import or a rule need not keep what the instructions above it say."""
        if is_main_file(self._source.path):
            return set()
        told: set[str | Command] = set()
        for path in filter(is_main_file, self._sources.survey.files):
            main = self._sources[path]
            is_above = paths.is_within(self._source.path, paths.home(path))
            if is_above and self._source.items.keys() <= main.items.keys():
                told.update(command.task or command for _, command in _written_commands(main))
        return told

    @cached_property
    def _proven(self) -> set[Command]:
        return self._activity.checked_commands | self._activity.usual_commands

    @cached_property
    def _commands(self) -> dict[int, list[Command]]:
        """By line, those that build, run, test or lint, and those that most runs use."""
        found = defaultdict(list)
        for line, command in _written_commands(self._source):
            is_script = command in self._proven and self._is_defined(command)
            if command.task or is_script or command in self._activity.usual_commands:
                found[line].append(command)
        return found

    def _is_defined(self, command: Command) -> bool:
        """Whether it is the repository's own: a script, or what a manifest's runner takes."""
        repository = self._sources.survey.repository
        is_script = any(map(repository.is_file, repository.named(command.program)))
        return is_script or command.program in RUNNERS


def _written_commands(source: Source) -> Iterator[tuple[int, Command]]:
    """In shell blocks, and in code spans of more than one word or with a path."""
    if not source.is_prose:
        return
    kinds = source.document.regions.kinds
    for line in source.every_line:
        text = source.line(line)
        if kinds[line] == SHELL or (
            kinds[line] == PLAIN_BLOCK and re.match(r"[a-z.$]\S* \S", text)
        ):
            yield from ((line, command) for command in commands_in(text))
    for span in source.document.code_spans:
        if re.match(r"[a-z.][\w./-]* [\w.-]|\./[\w/-]+\.sh$|bin/\w+$|pytest$", span.text):
            yield from ((span.line, command) for command in commands_in(span.text))


def _is_title_of(task: str | Command, title: str) -> bool:
    """As "Testing" or "Running tests" is, and "Timing in PTY tests" is not."""
    words = topic(title).casefold().split()
    words = words[: words.index("and")] if "and" in words else words
    return task in _EVERYDAY_TASKS and len(words) <= 2 and any(str(task) in one for one in words)
