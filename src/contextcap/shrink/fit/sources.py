"""The files as they are before any edit: which may be edited, and which lines must stay."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.import_paths import is_document
from contextcap.agents.mirrors import mirrors
from contextcap.agents.notes import Reference
from contextcap.agents.provenance import is_installed, provenance
from contextcap.agents.survey import Survey
from contextcap.config.schema import nearest
from contextcap.documents import Document
from contextcap.documents.markdown.sections import heading_title
from contextcap.documents.markdown.tree import Node
from contextcap.documents.prose.constraints import Constraint, constraints, is_emphatic
from contextcap.errors import UsageError
from contextcap.mvtt.layout import is_mvtts_own
from contextcap.repo import globs, paths
from contextcap.repo.tracking import Tracking
from contextcap.shrink.fit.limits import Size
from contextcap.shrink.links import Links, link_to
from contextcap.shrink.pointers import Phrases, phrases_for

MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")

# Two instruction files with this much in common are kept alike, and get the same edits.
_TWIN_SHARE = 0.8

_FRAGMENT = re.compile(rb"\.md[cx]?#")

_LOGS_AND_LICENCES = (
    r"changelog|changes|history|news|release[-_]?notes|licen[cs]e|copying|notice|authors"
)
_FOR_PEOPLE = (
    rf"readme|contributing|code[-_]of[-_]conduct|security|support|governance|{_LOGS_AND_LICENCES}"
)
_LANGUAGE_AND_EXTENSION = r"(?:[._-][a-z]{2}(?:[-_][a-z]+)?)?(?:\.[a-z]+)?"
_HEADER_CHARACTERS = 500
# Too weak a sign for a finding to call the file generated, but reason enough not to edit it.
_DO_NOT_EDIT = re.compile(
    r"""^\W*do\ not\ (?:edit|modify)(?:\ this\ file\b|(?:\ (?:by\ hand|manually|directly))?\W*$)
    | <!--\W{0,8}do\ not\ (?:edit|modify) | ^\W*(?:auto-?)?generated(?:\ (?:by|from)\b|\W*$)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Tools generate the root instruction files from these folders, without marking them.
_GENERATOR_FOLDERS = (".rulesync/rules", ".ruler")
_ROOT_OUTPUTS = (*MAIN_FILES, ".github/copilot-instructions.md")

_PRECAUTION = re.compile(r"(?:^|[.:*—-] |\*\*)Before [a-z]+ing\b")
_KEEP = re.compile(r"<!--\s*+contextcap:\s*+keep(?![\w-])")
_TAG_LINE = re.compile(r"\s*+<(/?)([A-Za-z][\w-]*+)(?:\s[^<>]*+)?(?<!/)>\s*+")
_MARKER_LINE = re.compile(r"\s*+<!--([^<>]{1,200})-->\s*+")
_OPENS = re.compile(r"(?i)(?<![a-z])(?:begin|start)(?![a-z])")
_CLOSES = re.compile(r"(?i)(?<![a-z])end(?![a-z])|^\s*/")


class Pins(NamedTuple):
    """The lines of a file that must stay where they are."""

    kept: set[int]
    """The sections that the user pinned, and the regions that a tool maintains."""
    marked: set[int]
    """`ignore` comments with what they cover, and the lines in which a twin differs."""
    tag_pairs: list[tuple[int, int]]
    """The lines of `<details>` and `</details>`, or the like, which no move may part."""

    def hold(self, lines: range) -> bool:
        if not (self.kept.isdisjoint(lines) and self.marked.isdisjoint(lines)):
            return True
        return any((opening in lines) != (closing in lines) for opening, closing in self.tag_pairs)


class Source:
    """One file as it is before any edit."""

    def __init__(self, path: str, sources: "Sources") -> None:
        self.path = path
        self._sources = sources
        self._library = sources.survey.library
        self.document = self._library.open(path)
        file = sources.survey.files.get(path)
        self.items = file.items if file else {}
        """How each agent that reads it loads it, by the agent's name."""

    @property
    def is_private(self) -> bool:
        return self._sources.is_private(self.path)

    @cached_property
    def why_protected(self) -> str | None:
        """Completes "<path> ...", or is None for a file that may be edited."""
        if self.is_private:
            return "is private: Git does not commit it"
        survey = self._sources.survey
        if self.leader is not self:
            return f"is kept like {self.leader.path}, and gets the same edits"
        twins = {twin.path for twin in self.twins}
        for path in mirrors(survey, self.path):
            if path not in twins and not _why_generated(survey, survey.documents[path]):
                return f"has a copy in {path}, which would be left different; link one to the other"
        return _why_protected(survey, self.document)

    @cached_property
    def twins(self) -> list["Source"]:
        """The other agents' instruction files in its folder that have nearly the same lines."""
        survey = self._sources.survey
        beside = [paths.join(paths.parent(self.path), name) for name in MAIN_FILES]
        files = [self._sources[path] for path in beside if path in survey.documents]
        if self not in files or len(files) == 1:
            return []
        files = [
            file for file in files if not (file.is_private or _why_protected(survey, file.document))
        ]
        own = set(self.document.lines)
        found = []
        for file in files if self in files else ():
            other = set(file.document.lines)
            if file is not self and len(own & other) >= _TWIN_SHARE * max(len(own), len(other), 2):
                found.append(file)
        return found

    @property
    def leader(self) -> "Source":
        """The one among itself and its twins that edits are planned on."""
        return min([self, *self.twins], key=lambda source: source.path)

    def lines_in(self, twin: "Source") -> dict[int, int]:
        """The twin's number for each line that both have."""
        matcher = SequenceMatcher(None, self.document.lines, twin.document.lines, autojunk=False)
        blocks = matcher.get_matching_blocks()
        return {own + at: other + at for own, other, size in blocks for at in range(1, size + 1)}

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_for(self.document)

    @property
    def title(self) -> str:
        return stem(self.path).replace("_", " ").replace("-", " ")

    @cached_property
    def pins(self) -> Pins:
        pins = _find_pins(self.document, self._sources.kept_headings)
        for twin in self.twins:
            same = self.lines_in(twin)
            for line in self.every_line:
                # The twin has other text here, or more of it.
                if line not in same or same.get(line - 1, same[line] - 1) != same[line] - 1:
                    pins.marked.add(line)
        return pins

    @cached_property
    def links(self) -> Links:
        return Links(self.document, self._library.repository)

    def pointing_to(self, path: str) -> str:
        """A link's target, or a path from the root in backticks where a link would be in doubt.

        An agent that reads the file through a symlink in another folder would follow it from there.
        """
        folders = {paths.parent(item.found_at) for item in self.items.values()}
        return link_to(path, self.path) if folders <= {paths.parent(self.path)} else f"`{path}`"

    @property
    def every_line(self) -> range:
        return range(1, len(self.document.lines) + 1)

    def line(self, number: int) -> str:
        """Empty beyond either end."""
        lines = self.document.lines
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def text(self, lines: range) -> str:
        return self.document.excerpt(lines.start, lines.stop - 1)

    def size(self, lines: range) -> Size:
        return self._sources.measure(self.document.lines[lines.start - 1 : lines.stop - 1])

    @property
    def is_prose(self) -> bool:
        return is_document(self.path) or "." not in self.path.rpartition("/")[2][1:]

    @cached_property
    def constraints(self) -> list[Constraint]:
        if not self.is_prose or is_changelog_or_licence(self.path):
            return []
        return constraints(self.document)

    def constraints_in(self, lines: range) -> list[Constraint]:
        first, end = (
            bisect_left(self.constraints, line, key=lambda constraint: constraint.lines.start)
            for line in (lines.start, lines.stop)
        )
        return self.constraints[first:end]

    def rules_in(self, lines: range) -> list[Constraint]:
        """Those that say must, never or the like."""
        return [constraint for constraint in self.constraints_in(lines) if constraint.is_binding]

    @cached_property
    def orders(self) -> set[int]:
        """The first line of each rule that tells the agent what to do, and does not describe."""
        binding = self.rules_in(self.every_line)
        found = {one.lines.start for one in binding if is_emphatic(one.text(self.line))}
        tree = self.document.tree
        for block in tree.of_kind("paragraph", "item") if self.is_prose else ():
            if not block.children and _PRECAUTION.search(tree.source(block)):
                found.add(block.first_line)
        return found

    def has_order(self, lines: Iterable[int]) -> bool:
        return not self.orders.isdisjoint(lines)


class Sources:
    """The files of a repository. `survey` has all agents in use: an edit affects every one."""

    def __init__(self, survey: Survey, kept_headings: tuple[str, ...], tracking: Tracking) -> None:
        self.survey = survey
        self.tracking = tracking
        self.kept_headings = kept_headings
        self._opened: dict[str, Source] = {}
        self.references: dict[str, list[Reference]] = {}
        """Each file's imports, broken ones included, in order."""
        found = {}
        for agent in reversed(survey.agents):
            for reference in agent.notes.references:
                if reference.outcome != "prose":
                    mention = reference.mention
                    found[reference.source, mention.line, mention.column] = reference
        for place in sorted(found):
            self.references.setdefault(place[0], []).append(found[place])

    def __getitem__(self, path: str) -> Source:
        if path not in self._opened:
            self._opened[path] = Source(path, self)
        return self._opened[path]

    @cached_property
    def documents_with_fragments(self) -> list[str]:
        """Every document in the repository that may link to a heading in another."""
        found = []
        repository = self.survey.repository
        for path in sorted(filter(is_document, repository.every_path())):
            if repository.resolve(path).path != path:
                continue
            data = repository.read_if_present(path) or b""
            if _FRAGMENT.search(data.replace(b"\0", b"")) and self.survey.library.find(path):
                found.append(path)
        return found

    def is_private(self, path: str) -> bool:
        """Whether Git would leave out what is written there. The file need not exist."""
        repository = self.survey.repository
        if not repository.exists(path) and repository.is_ignored(path):
            return True
        return self.tracking.is_private(repository.resolve(path).path)

    def require_kept_headings(self) -> None:
        """A mistyped --keep would let the very section go that it was meant to hold."""
        if not self.kept_headings:
            return
        known = {}
        for document in self.survey.documents.values():
            known.update({_comparable(title): title for title in titles(document).values()})
        for heading in self.kept_headings:
            if _comparable(heading) in known:
                continue
            hint = f"; did you mean `{nearest(heading, list(known.values()))}`?" if known else ""
            raise UsageError(f"--keep: no context file has the heading `{heading}`{hint}")

    def leaders(self, files: tuple[str, ...]) -> tuple[str, ...]:
        known = self.survey.documents
        return tuple(self[path].leader.path if path in known else path for path in files)

    def editable(self, candidates: tuple[str, ...]) -> list[Source]:
        known = (self[path] for path in candidates if path in self.survey.documents)
        return [source for source in known if not source.why_protected]

    def imports(self, path: str) -> list[Reference]:
        return [r for r in self.references.get(path, ()) if r.outcome == "loaded"]

    def measure(self, lines: list[str] | tuple[str, ...]) -> Size:
        text = "".join(f"{line}\n" for line in lines)
        return Size(self.survey.library.count.once(text), len(lines), len(text.encode()))


def is_main_file(path: str) -> bool:
    """Whether a file holds a folder's instructions on every subject."""
    return paths.basename(path) in (*MAIN_FILES, "copilot-instructions.md", ".cursorrules")


def stem(path: str) -> str:
    return paths.basename(path).lstrip(".").partition(".")[0]


def is_changelog_or_licence(path: str) -> bool:
    """In such a file, "must" and "never" instruct no agent."""
    return _is_named(path, _LOGS_AND_LICENCES)


def why_derived(survey: Survey, document: Document) -> str | None:
    """For a file that an edit would not last in, or would set apart from its copies."""
    if reason := _why_generated(survey, document):
        return reason
    copies = mirrors(survey, document.path)
    return f"is a copy of {copies[0]}" if copies else None


def titles(document: Document) -> dict[int, str]:
    """By the line of each heading."""
    source = document.tree.source
    return {block.first_line: heading_title(source(block)) for block in _headings(document)}


def _why_protected(survey: Survey, document: Document) -> str | None:
    path = document.path
    if reason := _why_generated(survey, document):
        return reason
    file = survey.files.get(path)
    kinds = {item.kind for item in file.items.values()} if file else set()
    if _is_named(path, _FOR_PEOPLE) and "rule" not in kinds and "/rules/" not in path:
        return "is written for people too"
    if kinds == {"import"} and not is_document(path) and not path.endswith("rules"):
        return "is not Markdown"
    if document.decoded.is_lossy:
        return "has bytes that are not valid utf-8"
    return None


def _why_generated(survey: Survey, document: Document) -> str | None:
    path = document.path
    if is_mvtts_own(survey.repository, path):
        return "is generated by MVTT"
    if is_installed(survey, path):
        return "is installed from another repository"
    is_in_part = _marks_only_a_region(document)
    found = None if is_in_part else provenance(survey, path)
    if found and found.kind == "vendored copy":
        return f"seems to be {found.phrase}"
    if found and found.kind == "generated" and found.source:
        return f"is {found.phrase}; edit that instead"
    if path in _ROOT_OUTPUTS:
        for folder in _GENERATOR_FOLDERS:
            if any(map(is_document, survey.repository.walk(folder))):
                return f"is generated from {folder}/; edit that instead"
    is_marked = not is_in_part and _DO_NOT_EDIT.search(_header(document))
    if is_marked or _has_generated_attribute(survey, path) or (found and found.kind == "generated"):
        return "is generated; edit its source instead"
    return None


def _marks_only_a_region(document: Document) -> bool:
    """Whether the words about generating stand in a tool's region of a hand-written file."""
    managed = _managed_lines(_markup_lines(document))
    if not managed or 2 * len(managed) > len(document.lines):
        return False
    above = "\n".join(document.lines[: min(managed) - 1]).lower()
    is_in_header = document.offset_of(min(managed)) < _HEADER_CHARACTERS
    return is_in_header and "generat" not in above and not _DO_NOT_EDIT.search(above)


def _header(document: Document) -> str:
    """The text above the first `##` heading. Below it, "do not edit" is about other files."""
    tree = document.tree
    end = tree.body_start + _HEADER_CHARACTERS
    for heading in _headings(document):
        if heading.detail != "1" and len(heading.lines) == 1:
            end = min(end, heading.start)
            break
    return tree.text[tree.body_start : end]


def _is_named(path: str, names: str) -> bool:
    return bool(re.fullmatch(f"(?:{names}){_LANGUAGE_AND_EXTENSION}", paths.basename(path).lower()))


def _has_generated_attribute(survey: Survey, path: str) -> bool:
    is_generated = False
    for folder in paths.lineage(paths.parent(path)):
        attributes = survey.library.find(paths.join(folder, ".gitattributes"))
        for line in attributes.lines if attributes else ():
            pattern, *settings = line.split() or ["#"]
            pattern = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
            setting = next((s for s in settings if "linguist-generated" in s), None)
            if setting and globs.matches(paths.relative(path, folder), [pattern]):
                is_generated = setting in ("linguist-generated", "linguist-generated=true")
    return is_generated


def _find_pins(document: Document, kept_headings: tuple[str, ...]) -> Pins:
    marked: set[int] = set()
    for suppression in document.suppressions:
        is_for_file = suppression.first_line == 0
        last = suppression.line if is_for_file else suppression.last_line
        marked.update(range(suppression.line, last + 1))
    markup = _markup_lines(document)
    kept = _managed_lines(markup)
    for line in _pinned_places(document, kept_headings):
        kept.update(_section_around(document, line))
    return Pins(kept, marked, _tag_pairs(markup))


def _comparable(heading: str) -> str:
    """A heading as a user may type it: with or without its marks, in any letter case."""
    return " ".join(re.findall(r"\w+", heading.casefold())) or heading.strip("# ")


def _headings(document: Document) -> list[Node]:
    return [block for block in document.tree.blocks if block.kind == "heading"]


def _pinned_places(document: Document, kept_headings: tuple[str, ...]) -> Iterator[int]:
    if wanted := set(map(_comparable, kept_headings)):
        yield from (line for line, text in titles(document).items() if _comparable(text) in wanted)
    if "contextcap:" not in document.text:
        return
    tree = document.tree
    for html in tree.of_kind("html", "inline_html"):
        if comment := _KEEP.search(tree.text, html.start, html.end):
            yield tree.line_at(comment.start())
    # A comment just before a heading may be meant for either side, so both stay.
    for block, following in zip(tree.blocks, tree.blocks[1:], strict=False):
        is_comment = block.kind == "html" and _KEEP.search(tree.text, block.start, block.end)
        if is_comment and following.kind == "heading":
            yield following.first_line


def _section_around(document: Document, line: int) -> range:
    """With its subsections. A comment on top of a heading does not pin those of the one above."""
    headings = _headings(document)
    above = [block for block in headings if block.first_line <= line]
    below = headings[len(above) :]
    is_comment = document.lines[line - 1].lstrip().startswith("<!--")
    if below and below[0].first_line == line + 1 and is_comment:
        return range(line, line + 1)
    level = above[-1].detail if above else "6"
    ends = (block.first_line for block in below if block.detail <= level)
    return range(above[-1].first_line if above else 1, next(ends, len(document.lines) + 1))


def _managed_lines(markup: list[tuple[int, str]]) -> set[int]:
    """From `<!-- tool:start -->` to `<!-- tool:end -->`, or `<!-- tool -->` to `<!-- /tool -->`."""
    lines: set[int] = set()
    opened: list[int] = []
    by_first_word: dict[str, int] = {}
    for number, text in markup:
        marker = _MARKER_LINE.fullmatch(text)
        if not marker or not marker[1].strip():
            continue
        word = marker[1].split()[0]
        by_first_word[word] = number
        if word.startswith("/") and word[1:] in by_first_word:
            lines.update(range(by_first_word[word[1:]], number + 1))
        elif _CLOSES.search(marker[1]) and opened:
            lines.update(range(opened.pop(), number + 1))
        elif _OPENS.search(marker[1]):
            opened.append(number)
    return lines


def _tag_pairs(markup: list[tuple[int, str]]) -> list[tuple[int, int]]:
    pairs = []
    opened: dict[str, list[int]] = {}
    for number, text in markup:
        if tag := _TAG_LINE.fullmatch(text):
            if not tag[1]:
                opened.setdefault(tag[2], []).append(number)
            elif opened.get(tag[2]):
                pairs.append((opened[tag[2]].pop(), number))
    return pairs


def _markup_lines(document: Document) -> list[tuple[int, str]]:
    """The lines outside code that may hold a tag or a comment."""
    in_code: set[int] = set()
    for block in document.tree.of_kind("code"):
        in_code.update(block.lines)
    numbered = enumerate(document.lines, start=1)
    return [(number, text) for number, text in numbered if "<" in text and number not in in_code]
