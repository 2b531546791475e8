"""How a line presents what it names. Wording may make a finding milder, and never raises one."""

import re
from typing import NamedTuple

from contextcap.documents.markdown.regions import PLAIN_BLOCK, PROSE, SOURCE
from contextcap.documents.patterns import lazy_pattern
from contextcap.rules.rule import NOTE, SOFT, WARNING, Finding, Fix
from contextcap.rules.stale.places import Place

# In these patterns, § stands for the mention.
_ALLOWS_ABSENCE = lazy_pattern(
    r"(?i)\b(?:if|when) (?:\S+ ){0,4}(?:present|available|exists?)\b|falls vorhanden|あれば"
    r"|\b(?:(?:write|save|output|log)s?|written|saved|guarda)(?: \S+){0,4} (?:to|as|into|en)\W*§"
    r"|\b(?:create|generate|mkdir)s?(?: an?| the| -p)?\W*§|\b(?:never|not|don['’]t) commit\W*§"
    r"|\b(?:no|such as)(?:\W*(?:npm|pnpm|yarn|bun|make|just|run))*\W*§"
    r"|(?:保存|输出|写入|生成|创建)[到至]?\W*§|§\W*(?:に保存|を作成)"
)
_LOOKS_BACK = lazy_pattern(
    r"(?i)\b(?:was|were|ha[sd] been|have been|previously|formerly|historical|no longer|gone"
    r"|removed|deleted|retired|renamed|replaced|migrated|dropped)\b|已删除|已移除|不再|替代|廃止"
    r"|\b20\d\d-\d\d-\d\d\b(?![-./])"
    r"|\b(?:not|never|don['’]t|avoid|instead of|updated|added|fixed|left)(?: [\w-]+){0,2}\W*§"
)
_HEADS_A_LOG = lazy_pattern(r"(?i)change ?log|recent (?:change|update)|^\W*(?:v\d+\.\d|\d{4}-\d\d)")
_YET_TO_COME = lazy_pattern(
    r"(?i)(?:\be\.g\.|\b(?:like|create|new|add|touch)\b|example|例|(?-i:([A-Zx])\1\1)).*§"
    r"|\b(?:gitignored|generated|built|created|planned|optional|future)\b"
)
_IS_OUTPUT = lazy_pattern(r"(?i)\b(?:generated|gitignored|artifacts)\b|(?: -o| >) \S+§")
_STARTS_BLOCK = lazy_pattern(r"\s*(?:$|[-*+>|#<]|\d+[.)] )")
_ENDS_BLOCK = lazy_pattern(r"\s*|\s*[#|<].*")
_END_OF_SENTENCE = lazy_pattern(r"[.!?] (?=[A-Z])|。")
_NO_WORDS = lazy_pattern(r"`[^`]*`|\[[^\]]*\](?:\([^)]*\))?|\S*[./]\S*")
_SENTENCE_AROUND = lazy_pattern(r"[^\W\d_][^:：|]*§|§[`*)]* [a-z]")
HAS_BOTH_NAMES = "Rewrite the line, which has the new name too."

_CHARACTERS_AROUND = 80
_LONG_NAME = 16


class Mention(NamedTuple):
    place: Place
    line: int
    columns: tuple[int, int]

    def _goes_on_in(self, number: int) -> bool:
        """Whether this line only wraps the one above it."""
        document = self.place.document
        if not 1 < number <= len(document.lines) or _STARTS_BLOCK.match(document.line(number)):
            return False
        is_prose = document.regions.kinds[number] == document.regions.kinds[number - 1] == PROSE
        return is_prose and not _ENDS_BLOCK.fullmatch(document.line(number - 1))

    def _sentence(self) -> tuple[str, str]:
        """What stands before it and after it."""
        line = self.place.document.line
        start, end = self.columns[0] - 1, self.columns[1] - 1
        before = line(self.line)[max(start - _CHARACTERS_AROUND, 0) : start]
        after = line(self.line)[end : end + _CHARACTERS_AROUND]
        if start < _CHARACTERS_AROUND and self._goes_on_in(self.line):
            before = f"{line(self.line - 1)[-_CHARACTERS_AROUND:]} {before.lstrip()}"
        if len(after) < _CHARACTERS_AROUND and self._goes_on_in(self.line + 1):
            after += f" {line(self.line + 1)[:_CHARACTERS_AROUND].lstrip()}"
        return _END_OF_SENTENCE.split(before)[-1], _END_OF_SENTENCE.split(after)[0]

    def _with_its_sentence(self) -> str:
        before, after = self._sentence()
        written = self.place.document.line(self.line)[self.columns[0] - 1 : self.columns[1] - 1]
        return f"{before}{written}§{after}"

    def stands_beside(self, new: str) -> bool:
        """As in "`old` will become `new`", which a plain replacement would make nonsense of."""
        pattern = rf"(?<![\w/.-]){re.escape(new)}(?![\w/-]|\.\w)"
        return re.search(pattern, "§".join(self._sentence())) is not None

    @property
    def allows_absence(self) -> bool:
        """Whether the line says to create the thing, to use it "if present", or the like."""
        return _ALLOWS_ABSENCE.search("§".join(self._sentence())) is not None

    @property
    def looks_back(self) -> bool:
        """Whether the line tells of the past or warns off the thing, and so stays true."""
        document = self.place.document
        heading = document.tree_as_meant.heading_above(document.offset_of(self.line))
        if heading and _HEADS_A_LOG.search(document.line(heading.first_line)):
            return True
        return _LOOKS_BACK.search("§".join(self._sentence())) is not None

    @property
    def is_yet_to_come(self) -> bool:
        """Whether it is an example, or something that a build or a later change makes."""
        return _YET_TO_COME.search(self._with_its_sentence()) is not None

    @property
    def is_entry(self) -> bool:
        """Whether it heads an item or a cell, or follows a label. That says that it exists."""
        before, after = self._sentence()
        return not _SENTENCE_AROUND.search(f"{_NO_WORDS.sub('', before)}§{after}")

    @property
    def is_in_sample(self) -> bool:
        """Code and output in a skill or a manual show a pattern, which outlives its example."""
        kinds = self.place.document.regions.kinds
        return not self.place.is_instructions and kinds[self.line] in (SOURCE, PLAIN_BLOCK)

    def severity_of_gone(self, commit: str | None, *, may_be_chance: bool = False) -> str:
        """Of something that a change removes or, with a commit, that history shows to be gone.

        A text for any project may by chance use a short name that this one once had.
        """
        place = self.place
        if commit is None:
            return WARNING
        is_short = self.columns[1] - self.columns[0] < _LONG_NAME
        if may_be_chance and is_short and not (place.is_instructions or place.knows_the_repository):
            return NOTE
        if _IS_OUTPUT.search(self._with_its_sentence()):
            return NOTE
        if place.is_left_alone or self.looks_back or self.allows_absence:
            return NOTE
        # A document that is only linked is as often a record of the past as a guide.
        return SOFT if place.is_linked else WARNING

    def safe_fix(self, fix: Fix | None, severity: str, commit: str | None) -> Fix | None:
        """None where the line may be right as it is, as one about the past is."""
        if fix is None or (commit and severity != WARNING):
            return None
        before = self.place.document.line(self.line)[: self.columns[0] - 1]
        must_resolve = before.endswith(("](", "]: ", "@"))
        return fix if must_resolve or not self.looks_back else None

    def finding(self, severity: str, subject: str, message: str, advice: str) -> Finding:
        place = self.place
        finding = Finding(severity, place.path, self.line, message, advice, columns=self.columns)
        return finding._replace(agents=place.survey.agents_loading(place.path), subject=subject)
