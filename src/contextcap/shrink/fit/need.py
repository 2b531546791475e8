"""How many tasks need a text, judged by the commands, paths and rules in it.

The repository's activity tells which commands and folders matter. Wording is only ever a reason
to keep a text.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.import_paths import is_document
from contextcap.documents.markdown.named_paths import named_paths
from contextcap.documents.markdown.regions import PLAIN_BLOCK, SHELL
from contextcap.documents.prose.constraints import EVERY_RULE, binds, is_emphatic
from contextcap.repo import paths
from contextcap.rules.stale.manifests import RUNNERS
from contextcap.shrink.fit.activity import Activity, Command, commands_in
from contextcap.shrink.fit.sections import Section, outline
from contextcap.shrink.fit.sources import Source, Sources, is_changelog_or_licence, is_main_file
from contextcap.shrink.pointers import says_nothing, topic

_TITLE_OF_RULES = re.compile(
    r"""\b(?:rules|rule$|principles?|conventions?|constraints?|guidelines?|polic(?:y|ies)|standards
    | style|philosophy|safety|checklist|git|commit(?:s|ting)?|prs?|pull\ requests?
    | regeln|règles|reglas|regras|правила)\b
    | 规则|规范|原则|约定|标准|提交|ルール|規約|規則|規範|原則|方針|コミット|チェックリスト|清单
    | 방침|규칙|원칙|컨벤션|커밋|체크리스트""",
    re.IGNORECASE | re.VERBOSE,
)
_STRESS = re.compile(
    r"\b(?:CRITICAL|IMPORTANT|BLOCKING|MANDATORY|REQUIRED|NON-NEGOTIABLES?)\b|重要|중요|🚨|⛔"
)
_BEFORE_EVERY_CHANGE = re.compile(
    r"(?i)\bbefore\s+(?:(?:every|each|any|you)\s+(?:commit|push|PR|pull request)"
    r"|committing|pushing)\b"
)
_TYPE_NAME = re.compile(r"(?:[A-Z][a-z0-9]+){2,}")

# A text is about one corner if it names paths this often, and this little work happens there.
_CHARACTERS_PER_PATH = 1200
_CORNER_SHARE = 0.25
# A text is about its commands if it gives one this often.
_TOKENS_PER_COMMAND = 80
_IN_PASSING = 0.01
_SOME_COMMANDS = 0.25
_EVERYDAY_TASKS = ("build", "test", "lint", "run", "dev")
_MAINLY = 0.4
# Beyond this, a part of "Guidelines" is a manual that serves some tasks.
_SHORT_TOKENS = 800
_MAX_RULE_CHARACTERS = 200
_UNKNOWN_SHARE = 0.5


class Rank(IntEnum):
    """Who needs a text. All that can go of one rank goes before any of the next."""

    NO_TASK = 0
    """A copy, a changelog, or a rule that was meant to be scoped."""
    SOME_TASKS = 1
    EVERY_TASK = 2
    COMMANDS = 3
    """How to build, run, test and lint."""


class Need(NamedTuple):
    rank: Rank
    loss: float = 0
    """Orders the texts of one rank: their tokens, weighted by how much an agent would miss them."""


class Evidence:
    """Gives the `Needs` of each file."""

    def __init__(self, sources: Sources, activity: Activity) -> None:
        self.sources = sources
        self._activity = activity
        self._needs: dict[str, Needs] = {}

    def __getitem__(self, source: Source) -> "Needs":
        if source.path not in self._needs:
            self._needs[source.path] = Needs(source, self.sources, self._activity)
        return self._needs[source.path]


class Needs:
    """The evidence in one file."""

    def __init__(self, source: Source, sources: Sources, activity: Activity) -> None:
        self.source = source
        self._sources = sources
        self._activity = activity
        self.sections = outline(source)
        self._needs: dict[range, Need] = {}

    def of(self, section: Section) -> Need:
        """For the whole of it, with its subsections."""
        if section.lines not in self._needs:
            loss = self._weight(section.opening, section) * section.opening_tokens
            loss += sum(self.of(child).loss for child in section.children)
            self._needs[section.lines] = Need(self._rank(section), loss)
        return self._needs[section.lines]

    def of_file(self) -> Need:
        """For an import. Any manual has some rules, so it takes more than one section of them."""
        source = self.source
        if is_changelog_or_licence(source.path):
            return Need(Rank.NO_TASK)
        tokens = source.size(source.every_line).tokens
        if not source.is_prose:
            return Need(Rank.SOME_TASKS)
        lines = source.every_line
        rank = Rank.SOME_TASKS
        if self._command_sections and not source.why_protected:
            rank = Rank.COMMANDS
        elif self._is_general_rules(lines, source.title):
            rank = Rank.EVERY_TASK
        return Need(rank, self._weight(lines, None) * tokens)

    def folder_of(self, lines: range) -> str | None:
        """The deepest that holds all that the text names, unless most work is there."""
        places = list(self._places_in(lines).values())
        is_in_title = lines.start in self._places
        if len(places) < 2 and not is_in_title:
            return None
        top_level = {path for line, path in self._named if line in lines and "/" not in path}
        places += [paths.ROOT for path in top_level - set(places) if not is_document(path)]
        holders = set.intersection(*(set(paths.lineage(place)) for place in places))
        folder = max(holders, key=lambda folder: len(paths.lineage(folder)))
        run = [path for line, path in self._named if line in lines and line in self._command_lines]
        if not is_in_title and any(paths.is_within(path, folder) for path in run):
            return None  # It holds the tools that the text uses.
        is_inside = not paths.is_within(paths.home(self.source.path), folder)
        is_corner = is_in_title or self._activity.share_of_work([folder]) < _MAINLY
        return folder if is_inside and is_corner else None

    def is_vague(self, section: Section) -> bool:
        """Whether its title needs the one above, as "Structure" does beside "File structure"."""
        title = topic(section.title).casefold()
        others = [topic(one.title).casefold() for one in self.sections if one is not section]
        is_shared = any(f" {other}".endswith(f" {title}") for other in others)
        return bool(section.parent) and (is_shared or says_nothing(title))

    def _rank(self, section: Section) -> Rank:
        inside = [one for one in self.sections if one.lines.start in section.lines]
        if any(one.opening in self._command_sections for one in inside):
            return Rank.COMMANDS
        if section.is_preface or any(map(self._is_index, inside)):
            return Rank.EVERY_TASK
        if any(map(self._is_read_by_a_test, inside)):
            return Rank.EVERY_TASK
        if _BEFORE_EVERY_CHANGE.search(self.source.text(section.lines)):
            return Rank.EVERY_TASK
        if section.lines.start in self._places and not _is_stressed(section.title):
            return Rank.SOME_TASKS  # Its heading names a path, so its rules hold only there.
        is_stressed = any(map(_is_stressed, [*section.outer_titles, section.title]))
        if is_stressed or any(_STRESS.search(one.title) for one in inside):
            return Rank.EVERY_TASK
        needed = [one for one in section.children if self.of(one).rank == Rank.EVERY_TASK]
        if sum(one.size.tokens for one in needed) > _MAINLY * section.size.tokens:
            return Rank.EVERY_TASK
        # Where one part dwarfs several others, the heading is a drawer for unrelated topics.
        largest = max((one.size.tokens for one in section.children), default=0)
        if largest > section.size.tokens - largest > _SHORT_TOKENS:
            return Rank.EVERY_TASK
        titles = [section.title]
        is_short = section.size.tokens <= _SHORT_TOKENS
        if is_short and self._share_of_listings(section.lines) < _MAINLY:
            titles += section.outer_titles[-1:]
        is_general = self._is_general_rules(section.lines, *titles)
        return Rank.EVERY_TASK if is_general else Rank.SOME_TASKS

    def _is_read_by_a_test(self, section: Section) -> bool:
        tests = self._activity.tests_naming(paths.basename(self.source.path))
        title = section.title
        return any(form in tests for form in (f'("{title}"', f"('{title}'", f'## {title}"'))

    def _is_index(self, section: Section) -> bool:
        """Whether it is the list by which an agent finds the other documents."""
        named = {path for line, path in self.documents if line in section.opening}
        return len(named) > max(2, section.opening_tokens / _TOKENS_PER_COMMAND)

    def _is_general_rules(self, lines: range, *titles: str) -> bool:
        if lines.start in self._places:  # Its heading names a path.
            return False
        is_corner = self._share_of_work(lines) <= _CORNER_SHARE
        if any(map(_announces_rules, titles)):
            return not (is_corner and self.folder_of(lines))
        return not is_corner and self._share_of_rules(lines) > _MAINLY

    def _weight(self, lines: range, section: Section | None) -> float:
        """About 0.5 for plain description, less for a listing or a corner, and more for rules."""
        weight = 0.25 + self._share_of_work(lines) / 2
        weight *= 1 - 0.7 * self._share_of_listings(lines)
        weight += 2 * self._share_of_rules(lines)
        weight += 0.3 * bool(_STRESS.search(self.source.text(lines)))
        if section:
            weight += min(self._command_density(section), 1)
            titles = (*section.outer_titles, section.title)
            is_rule_file = any(item.kind == "rule" for item in self.source.items.values())
            weight += 0.5 * (is_rule_file or any(map(_announces_rules, titles)))
        return weight

    def _share_of_work(self, lines: range) -> float:
        """How much of the work touches what the text is about, if it names enough to tell."""
        places = self._places_in(lines)
        enough = max(2, len(self.source.text(lines)) / _CHARACTERS_PER_PATH)
        if len(places) >= enough or lines.start in self._places:
            return self._activity.share_of_work(set(places.values()))
        return _UNKNOWN_SHARE

    def _share_of_listings(self, lines: range) -> float:
        listed = sum(self._listings.get(line, 0) for line in lines)
        return listed / max(len(self.source.text(lines)), 1)

    def _command_density(self, section: Section) -> float:
        """1 or more for a text that is about its commands."""
        commands = self._commands_in(section.opening)
        return len(commands) * _TOKENS_PER_COMMAND / max(section.opening_tokens, 1)

    def _share_of_rules(self, lines: range) -> float:
        """Advice, and a "never" that may only describe, count half."""
        stated = 0.0
        for rule in self.source.constraints_in(lines):
            text = rule.text(self.source.line, EVERY_RULE)
            stated += min(len(text), _MAX_RULE_CHARACTERS) * (1 if is_emphatic(text) else 0.5)
        return min(stated / max(len(self.source.text(lines)), 1), 1)

    @cached_property
    def _listings(self) -> dict[int, int]:
        """The length of each line of code and tables, which are looked up and not obeyed."""
        blocks = self.source.document.tree.of_kind("code", "table")
        return {line: len(self.source.line(line)) for block in blocks for line in block.lines}

    @cached_property
    def _command_sections(self) -> set[range]:
        """The checklists of what CI runs, and the sections that best give each task.

        A release procedure that also runs the tests is not where an agent learns how to.
        """
        told = self._tasks_of_main_files()
        first: dict[str | Command, range] = {}
        best: dict[str | Command, tuple[float, range]] = {}
        found = set()
        for section in self.sections:
            commands = self._commands_in(section.opening)
            tasks = {command.task or command for command in commands} - told
            density = self._command_density(section)
            is_proven = commands & self._proven or (len(tasks) > 1 and not self._proven)
            is_named = any(_is_title_of(task, section.title) for task in tasks)
            if is_named or (density >= 1 and tasks and is_proven):
                found.add(section.opening)
            for task in tasks:
                score = len(commands) * min(density, 1)
                is_everyday = task in _EVERYDAY_TASKS or task in self._activity.usual_commands
                least = _IN_PASSING if is_everyday or density >= _SOME_COMMANDS else math.inf
                if score > best.get(task, (least,))[0]:
                    best[task] = (score, section.opening)
                if density >= 1:
                    first.setdefault(task, section.opening)
        return found | set(first.values()) | {lines for _, lines in best.values()}

    def _tasks_of_main_files(self) -> set[str | Command]:
        """An import or a rule need not keep what the instructions above it say."""
        if is_main_file(self.source.path):
            return set()
        told: set[str | Command] = set()
        for path in filter(is_main_file, self._sources.survey.files):
            main = self._sources[path]
            is_above = paths.is_within(self.source.path, paths.home(path))
            if is_above and self.source.items.keys() <= main.items.keys():
                told.update(command.task or command for _, command in _written_commands(main))
        return told

    def _commands_in(self, lines: range) -> set[Command]:
        return {command for line in lines for command in self._commands.get(line, ())}

    @cached_property
    def _command_lines(self) -> set[int]:
        return {line for line, _ in _written_commands(self.source)}

    @cached_property
    def _proven(self) -> set[Command]:
        return self._activity.checked_commands | self._activity.usual_commands

    @cached_property
    def _commands(self) -> dict[int, list[Command]]:
        """By line, those that build, run, test or lint, and those that most runs use."""
        found = defaultdict(list)
        for line, command in _written_commands(self.source):
            is_script = command in self._proven and self._is_defined(command)
            if command.task or is_script or command in self._activity.usual_commands:
                found[line].append(command)
        return found

    def _is_defined(self, command: Command) -> bool:
        """Whether it is the repository's own: a script, or what a manifest's runner takes."""
        repository = self._sources.survey.repository
        is_script = any(map(repository.is_file, repository.named(command.program)))
        return is_script or command.program in RUNNERS

    def _places_in(self, lines: range) -> dict[str, str]:
        """The folder of each path that the lines name."""
        repository = self._sources.survey.repository
        named = (path for line in lines for path in self._places.get(line, ()))
        return {path: path if repository.is_folder(path) else paths.parent(path) for path in named}

    @cached_property
    def _places(self) -> dict[int, list[str]]:
        """By line, the code that it names. Documents and top-level files belong to no corner.

        A path in a command says where a tool lies, and not what the text is about.
        """
        repository = self._sources.survey.repository
        found = defaultdict(list)
        for line, path in self._named:
            is_code = not is_document(path) and ("/" in path or repository.is_folder(path))
            if is_code and line not in self._command_lines:
                found[line].append(path)
        return dict(found)

    @cached_property
    def documents(self) -> list[tuple[int, str]]:
        """The documents that the file names, each with its line."""
        return [(line, path) for line, path in self._named if is_document(path)]

    @cached_property
    def _named(self) -> list[tuple[int, str]]:
        """What exists of the paths that it writes, and the files that its types are named after."""
        document = self.source.document
        repository = self._sources.survey.repository
        starts = (paths.parent(document.path), paths.home(document.path), paths.ROOT)
        found = []
        for named in named_paths(document):
            ending = "/".join(named.names)
            matches = [paths.follow(start, named.path.rstrip("/")) for start in starts]
            if not ending or not any(path and repository.exists(path) for path in matches):
                namesakes = repository.named(paths.basename(ending)) if ending else []
                ends_so = [path for path in namesakes if path.endswith(f"/{ending}")]
                matches = list(ends_so) if len(ends_so) == 1 else []
            existing = (path for path in matches if path and repository.exists(path))
            if (path := next(existing, None)) and path != paths.ROOT:
                found.append((named.line, path))
        for span in document.code_spans:
            if _TYPE_NAME.fullmatch(span.text):
                found += [(span.line, path) for path in self._activity.files_named_after(span.text)]
        return found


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
    return task in _EVERYDAY_TASKS and len(words) <= 2 and any(str(task) in one for one in words)


def _announces_rules(title: str) -> bool:
    return bool(_TITLE_OF_RULES.search(topic(title)))


def _is_stressed(title: str) -> bool:
    """A bare "Do not" or "Important" stresses only a part of the subject above it."""
    return not says_nothing(title) and (binds(title) or bool(_STRESS.search(title.upper())))
