"""How many tasks need a text, judged by the commands, paths and rules in it.

The repository's activity tells which commands and folders matter. Wording is only ever a reason
to keep a text, or to move it later.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from contextcap.documents.prose import statements
from contextcap.documents.prose.constraints import advises, binds, is_emphatic
from contextcap.documents.prose.procedures import is_for_every_task
from contextcap.repo import paths
from contextcap.shrink.fit.activity import Activity
from contextcap.shrink.fit.commands import Commands
from contextcap.shrink.fit.places import Places
from contextcap.shrink.fit.sections import Section, outline
from contextcap.shrink.fit.sources import Source, Sources, is_changelog_or_licence
from contextcap.shrink.pointers import is_numbered, says_nothing, topic

_TITLE_OF_RULES = re.compile(
    r"""\b(?:rules|rule$|principles?|conventions?|constraints?|guidelines?|polic(?:y|ies)|standards
    | pitfalls|gotchas|style|patterns|philosophy|practices|discipline|safety
    | terminology|contributing|git|commit(?:s|ting)?|prs?|pull\ requests?
    | regeln|règles|reglas|regras|правила)\b
    | 规则|规范|原则|约定|标准|提交|ルール|規約|規則|規範|原則|方針|コミット
    | 방침|규칙|원칙|컨벤션|커밋|체크리스트""",
    re.IGNORECASE | re.VERBOSE,
)
_TITLE_OF_A_MANUAL = re.compile(r"(?i)([\w /-]+?) (?:standards|guidelines|conventions|style guide)")
_ALL_WORK = re.compile(
    r"""(?ix) \b(?: cod(?:e|ing) | develop\w* | project | general | core | engineering | test\w*
    | agents? | ai | python | \w+script | go | rust | java | ruby | swift )\b"""
)
_MARKER = re.compile(r"<!--\W*(\w+[-:][\w:-]+)")
_STRESS = re.compile(
    r"\b(?:CRITICAL|IMPORTANT|BLOCKING|MANDATORY|REQUIRED|NON-NEGOTIABLES?)\b|重要|중요|🚨|⛔"
)
_BEFORE_EVERY_CHANGE = re.compile(
    r"(?i)\bfor (?:every|each|all) (?:task|change)s?, "
    r"|\bbefore\s+(?:(?:every|each|any|you)\s+(?:commit|push|PR|pull request)"
    r"|committing|pushing)\b"
)
_OVERVIEW = re.compile(r"(?i)(?:project |repository )?overview")
_LEANS_ON_THE_REST = re.compile(r"(?i)\b(?:below|following|follows|these|this section)\b")
_BULLET_AND_LABEL = re.compile(r"^[-*+\d. ]*(?:\*\*[^*]+(?::\*\*|\*\*\s*[:—–-]))?\s*")

# A text is an index if it names a document this often.
_TOKENS_PER_ENTRY = 80
_MAX_STAYING = 2
_MAINLY = 0.4
# A text gives rules if they are this much of its prose, and has some if it gives one this often.
_RULE_SHARE = 0.25
_TOKENS_PER_ORDER = 400
# Beyond this, rules under a plain title are the manual of one subject.
_SHORT_TOKENS = 500
_SUMMARY_CHARACTERS = 500


class Rank(IntEnum):
    """Who needs a text. All that can go of one rank goes before any of the next."""

    NO_TASK = 0
    """A copy, a changelog, or a rule that was meant to be scoped."""
    REFERENCE = 1
    """What is looked up: descriptions, catalogues and examples."""
    ONE_SUBJECT = 2
    """Rules for one corner of the repository, or for one kind of task."""
    EVERY_TASK = 3
    COMMANDS = 4
    """How to build, run, test and lint."""


class Need(NamedTuple):
    rank: Rank
    loss: float = 0
    """Orders the texts of one rank: their tokens, weighted by how much an agent would miss them."""


class Split(NamedTuple):
    """One way for a section to leave."""

    need: Need
    staying: tuple[Section, ...] = ()
    """Its subsections that more tasks need."""


class _Sentence(NamedTuple):
    characters: int
    is_order: bool
    """It says must, never or the like."""
    is_rule: bool
    """It is an order, or advice."""
    is_step: bool
    """It tells the reader to do something."""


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
        self._activity = activity
        self.sections = outline(source)
        self._commands = Commands(source, self.sections, sources, activity)
        self.places = Places(source, self._commands.lines, sources.survey.repository, activity)
        self._ranks: dict[range, Rank] = {}

    def splits(self, section: Section) -> list[Split]:
        """The whole of it and, if a lesser need holds for most of it, that part."""
        rank = self.rank(section)
        staying = self._staying(section, rank)
        most_needed = max([rank, *map(self.rank, staying)])
        whole = Split(Need(most_needed, self._loss(section)))
        parts = [one.size.tokens for one in section.children if one not in staying]
        leaving = section.size.tokens - sum(one.size.tokens for one in staying)
        # Where one subsection is nearly all that can go, it goes under its own name.
        if not staying or leaving <= max(parts, default=0) / (1 - _MAINLY / 2):
            return [whole]
        is_riddled = len(staying) > _MAX_STAYING or any(is_numbered(one.title) for one in staying)
        if is_riddled or leaving < (1 - _MAINLY) * section.size.tokens:
            return [whole]
        loss = whole.need.loss - sum(map(self._loss, staying))
        return [Split(Need(rank, loss), tuple(staying)), whole]

    def rank(self, section: Section) -> Rank:
        """Of its own subject. Some of its subsections may rank higher."""
        if section.lines not in self._ranks:
            self._ranks[section.lines] = self._marked_rank(section) or self._rank_by_text(section)
        return self._ranks[section.lines]

    def of_file(self) -> Need:
        """For an import. Any manual has some rules, so it takes more than one section of them."""
        source, lines = self.source, self.source.every_line
        if is_changelog_or_licence(source.path):
            return Need(Rank.NO_TASK)
        if not source.is_prose:
            return Need(Rank.REFERENCE)
        rank = Rank.REFERENCE
        is_rules = _announces_rules(source.title) or self._share_of_rules(lines) > _MAINLY
        if self._commands.sections and not source.why_protected:
            rank = Rank.COMMANDS
        elif is_rules and not self.places.is_corner(lines):
            rank = Rank.EVERY_TASK
        return Need(rank, self._weight(lines) * source.size(lines).tokens)

    def gives_rules(self, lines: Collection[int]) -> bool:
        sentences = self._sentences_in(lines)
        is_some = sum(one.is_order + one.is_rule for one in sentences) > 1
        return is_some and self._share_of_rules(lines) >= _RULE_SHARE

    def summary(self, section: Section) -> range:
        """Its first paragraph, if that tells in short what to do. The rest is then the detail."""
        first, *rest = section.blocks
        if first.kind != "paragraph":
            return range(0)
        last = first
        if rest and self.source.line(first.last_line).rstrip("* ").endswith((":", "：")):
            last, *rest = rest  # It introduces a command or a list.
        lines = range(section.heading.stop, last.lines.stop)
        text = self.source.text(lines)
        is_brief = len(text) <= _SUMMARY_CHARACTERS and 3 * len(lines) < len(section.lines)
        instructs = any(one.is_rule or one.is_step for one in self._sentences_in(first.lines))
        instructs |= text.lstrip().startswith(("Before ", "After ", "When "))
        stands_alone = last.kind != "heading" and not _LEANS_ON_THE_REST.search(text)
        return lines if rest and is_brief and instructs and stands_alone else range(0)

    def only_describes(self, section: Section) -> bool:
        """Whether it has no rule, step, command, warning or pointer to another document."""
        lines = section.lines
        if any(one.is_rule or one.is_step for one in self._sentences_in(lines)):
            return False
        if self._commands.within(lines) or any(line in lines for line, _ in self.places.documents):
            return False
        return not _STRESS.search(self.source.text(lines))

    def is_vague(self, section: Section) -> bool:
        """Whether its title needs the one above, as "Structure" does beside "File structure"."""
        title = topic(section.title).casefold()
        others = [topic(one.title).casefold() for one in self.sections if one is not section]
        is_shared = any(f" {other}".endswith(f" {title}") for other in others)
        return bool(section.parent) and (is_shared or says_nothing(title))

    def _marked_rank(self, section: Section) -> Rank | None:
        """What holds a section at startup, whatever the one around it is about."""
        if section.opening in self._commands.sections or self._is_list_of_commands(section):
            return Rank.COMMANDS
        is_overview = not section.parent and _OVERVIEW.fullmatch(topic(section.title))
        if section.is_preface or is_overview:
            return Rank.EVERY_TASK
        if self._is_index(section) or self._is_read_by_a_program(section):
            return Rank.EVERY_TASK
        if self._has_step_for_every_change(section) or _is_stressed(section.title):
            return Rank.EVERY_TASK
        is_scoped = self.places.are_in_heading(section.lines)
        is_inherited = any(_is_stressed(one, as_written=True) for one in section.outer_titles)
        return Rank.EVERY_TASK if is_inherited and not is_scoped else None

    def _rank_by_text(self, section: Section) -> Rank:
        lines, is_short = section.lines, section.size.tokens <= _SHORT_TOKENS
        is_among_rules = any(map(_announces_rules, section.outer_titles[-1:]))
        is_prose = self._share_of_listings(lines) < _MAINLY
        if not is_short and _is_title_of_a_manual(section.title):
            return Rank.ONE_SUBJECT
        if _announces_rules(section.title) or (is_among_rules and is_short and is_prose):
            is_scoped = self.places.are_in_heading(lines) or self.places.folder_of(lines)
            return (
                Rank.ONE_SUBJECT if is_scoped and self.places.is_corner(lines) else Rank.EVERY_TASK
            )
        if is_short and is_for_every_task(section.title):
            return Rank.EVERY_TASK
        if self.gives_rules(lines):
            has_subject = self.places.is_corner(lines) or self._activity.has_code_named(
                section.title
            )
            is_general = is_short and is_prose and not has_subject
            return Rank.EVERY_TASK if is_general else Rank.ONE_SUBJECT
        rest = set(lines).difference(*(one.lines for one in self._staying(section, Rank.REFERENCE)))
        orders = sum(one.is_order for one in self._sentences_in(rest))
        has_rules = orders > max(1, section.size.tokens / _TOKENS_PER_ORDER)
        has_rules |= self._share_of(rest, lambda one: one.is_rule or one.is_step) >= _RULE_SHARE
        return Rank.ONE_SUBJECT if has_rules or (is_among_rules and is_short) else Rank.REFERENCE

    def _staying(self, section: Section, rank: Rank) -> list[Section]:
        """Its subsections that more tasks need. A manual's rules are about its subject."""
        found = []
        for child in section.children:
            own = self._marked_rank(child) or Rank.NO_TASK
            if rank == Rank.REFERENCE and self._is_rules_among_description(child):
                own = max(own, Rank.EVERY_TASK)
            found += [child] if own > rank else self._staying(child, rank)
        return found

    def _is_rules_among_description(self, section: Section) -> bool:
        if len(section.outer_titles) > 1 or section.size.tokens > _SHORT_TOKENS:
            return False
        orders = sum(one.is_order for one in self._sentences_in(section.lines))
        return self.gives_rules(section.lines) and (orders > 1 or _announces_rules(section.title))

    def _is_list_of_commands(self, section: Section) -> bool:
        """Those beside the everyday ones are looked for in the same place."""
        has_everyday = any(opening.start in section.lines for opening in self._commands.sections)
        return has_everyday and "commands" in section.title.casefold()

    def _has_step_for_every_change(self, section: Section) -> bool:
        lines = map(self.source.line, section.opening)
        steps = (line for line in lines if _BEFORE_EVERY_CHANGE.search(line))
        return any(
            line.startswith(("#", "For ")) or statements.is_action(line) or binds(line)
            for line in steps
        )

    def _is_read_by_a_program(self, section: Section) -> bool:
        """Whether a test or a script finds it by its title, or by a marker in it."""
        code = self._activity.code_naming(paths.basename(self.source.path))
        title = section.title
        signs = [f'("{title}"', f"('{title}'", f'## {title}"']
        signs += _MARKER.findall(self.source.text(section.opening))
        return any(sign in code for sign in signs)

    def _is_index(self, section: Section) -> bool:
        """Whether it is the list by which an agent finds the other documents."""
        named = {path for line, path in self.places.documents if line in section.opening}
        return len(named) > max(2, section.opening_tokens / _TOKENS_PER_ENTRY)

    def _loss(self, section: Section) -> float:
        weight = self._weight(section.opening) + min(self._commands.density(section), 1)
        is_rule_file = any(item.kind == "rule" for item in self.source.items.values())
        if is_rule_file or any(map(_announces_rules, (*section.outer_titles, section.title))):
            weight += 0.5
        return weight * section.opening_tokens + sum(map(self._loss, section.children))

    def _weight(self, lines: range) -> float:
        """About 0.5 for plain description, less for a listing or a corner, and more for rules."""
        prose = 1 - self._share_of_listings(lines)
        weight = (0.25 + self.places.share_of_work(lines) / 2) * (0.3 + 0.7 * prose)
        weight += 2 * prose * self._share_of_rules(lines)
        return weight + 0.3 * bool(_STRESS.search(self.source.text(lines)))

    def _share_of_listings(self, lines: range) -> float:
        listed = sum(self._listings.get(line, 0) for line in lines)
        return listed / max(len(self.source.text(lines)), 1)

    def _share_of_rules(self, lines: Collection[int]) -> float:
        return self._share_of(lines, lambda sentence: sentence.is_rule)

    def _share_of(self, lines: Collection[int], counts: Callable[[_Sentence], bool]) -> float:
        """Of its prose. An example beside a rule makes it no less of one."""
        sentences = self._sentences_in(lines)
        counted = sum(one.characters for one in sentences if counts(one))
        return counted / max(sum(one.characters for one in sentences), 1)

    def _sentences_in(self, lines: Collection[int]) -> list[_Sentence]:
        return [one for line in lines for one in self._sentences.get(line, ())]

    @cached_property
    def _sentences(self) -> dict[int, list[_Sentence]]:
        """By the first line of their paragraph or list item."""
        tree = self.source.document.tree
        # After "Never:", every item is an order.
        led = {one.lines.start for one in self.source.constraints if one.lead_in and one.is_binding}
        found = defaultdict(list)
        for block in tree.of_kind("paragraph", "item"):
            text = statements.own_text(block, tree)
            is_led = block.first_line in led and not binds(text)
            for sentence in statements.sentences(text):
                is_order = is_led or is_emphatic(sentence)
                bare = _BULLET_AND_LABEL.sub("", sentence)
                is_rule = is_order or advises(sentence) or advises(bare)
                is_step = statements.is_action(sentence)
                found[block.first_line].append(_Sentence(len(sentence), is_order, is_rule, is_step))
        return dict(found)

    @cached_property
    def _listings(self) -> dict[int, int]:
        """The length of each line of code and tables, which are looked up and not obeyed."""
        blocks = self.source.document.tree.of_kind("code", "table")
        return {line: len(self.source.line(line)) for block in blocks for line in block.lines}


def _announces_rules(title: str) -> bool:
    return bool(_TITLE_OF_RULES.search(topic(title)))


def _is_title_of_a_manual(title: str) -> bool:
    """As "Logging standards" is, where "Coding standards" and "Hard rules" bind every task."""
    found = _TITLE_OF_A_MANUAL.fullmatch(topic(title))
    return bool(found and not _ALL_WORK.search(found[1]) and not _announces_rules(found[1]))


def _is_stressed(title: str, *, as_written: bool = False) -> bool:
    """A bare "Do not" or "Important" stresses only a part of the subject above it."""
    is_stressed = binds(title) or _STRESS.search(title if as_written else title.upper())
    return bool(is_stressed) and not says_nothing(title)
