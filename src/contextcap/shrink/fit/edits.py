"""Makes the moves on the files' text. Every line ends up in exactly one place."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from contextcap.agents.skills import SKILL_FILE
from contextcap.documents.markdown.edit import Edit, edited
from contextcap.repo import paths
from contextcap.results.fit import CrossReference
from contextcap.shrink.file_names import slug
from contextcap.shrink.fit.homes import Homes
from contextcap.shrink.fit.moves import Move, Relocation, Rewrite, with_gap_above
from contextcap.shrink.fit.need import Evidence, Needs
from contextcap.shrink.fit.sections import ties
from contextcap.shrink.fit.sources import Source, Sources, titles, why_derived
from contextcap.shrink.links import link_to
from contextcap.shrink.pointers import Pointer, as_link, in_a_sentence

_LICENCE = re.compile(r"<!--(?:(?!-->).)*SPDX-License-Identifier:.*?-->", re.DOTALL)


class EditedFiles(NamedTuple):
    """The files as some moves leave them."""

    files: dict[str, bytes]
    """The content of every file that is changed or new."""
    new_files: dict[tuple[str, range], str]
    """The path that each section goes to, by its old path and lines."""
    relinked: list[str]
    """The files with a link to a heading that moved."""
    line_homes: Mapping[str, Callable[[int], str]]
    """For each file that loses sections: the file that each of its lines ends up in."""
    cross_references: list[CrossReference]
    """The words that name a text in another file now, and so became a link."""


def apply_moves(moves: list[Move], evidence: Evidence, homes: Homes) -> EditedFiles:
    sources = evidence.sources
    by_path: dict[str, list[Move]] = {}
    for move in sorted(moves, key=lambda move: (move.path, move.lines.start)):
        if move.relocation:
            by_path.setdefault(move.path, []).append(move)
    files = {path: _File(sources[path]) for path in by_path}

    groups = []
    for path, own in by_path.items():
        groups += [(path, group) for group in _by_new_file(own, sources[path], homes)]
    new_paths = homes.assign([group[0].home for _, group in groups])
    new_files = {}
    for (old_path, group), path in zip(groups, new_paths, strict=True):
        files[old_path].send(group, path, _index_for(path, evidence[sources[old_path]], moves))
        new_files.update({(old_path, one.section.lines): path for one in group})
    cross_references = [one for file in files.values() for one in file.link_ties()]

    relinks = list(_relinks(files, sources))
    rewrites = [rewrite for move in moves for rewrite in move.rewrites]
    rewrites += _left_out_of_archives(new_files, evidence)
    for rewrite in dict.fromkeys(rewrites + relinks):
        if rewrite.path not in files:
            files[rewrite.path] = _File(sources[rewrite.path])
        files[rewrite.path].rewrite(rewrite)

    contents: dict[str, bytes] = {}
    for _, file in sorted(files.items()):
        contents |= file.contents()
    relinked = sorted({link.path for link in relinks})
    line_homes = {path: files[path].home_of for path in by_path}
    return EditedFiles(contents, new_files, relinked, line_homes, cross_references)


def _by_new_file(moves: list[Move], source: Source, homes: Homes) -> list[list[Relocation]]:
    """Small sections share as few documents as have room for them."""
    alone = []
    shared: list[list[Relocation]] = []
    room = 0
    for one in filter(None, (move.relocation for move in moves)):
        if not one.is_shared:
            alone.append([one])
            continue
        if one.section.size.tokens > room:
            shared.append([])
            room = homes.room(one.home.path)
        room -= one.section.size.tokens
        shared[-1].append(one)
    return alone + [_together(group, source, homes) if group[1:] else group for group in shared]


def _together(group: list[Relocation], source: Source, homes: Homes) -> list[Relocation]:
    """With one home and one pointer, which names each."""
    title = source.phrases.reference
    # A second heading with this anchor would catch the links to the first.
    if any(slug(title) == slug(other) for other in titles(source.document).values()):
        title += source.phrases.brackets.format(group[0].pointer.title)
    names = [one.pointer.title for one in group]
    pointer = Pointer(
        title,
        topics=(),
        has_rules=any(one.pointer.has_rules for one in group),
        phrases=source.phrases,
        subjects=tuple(in_a_sentence(name, source.document, source.phrases) for name in names),
    )
    home = homes.shared(source, group[0].home)
    together: list[Relocation] = []
    for one in group:
        lines = with_gap_above(source, one.section) if together else one.section.lines
        together.append(Relocation(one.section, home, pointer, frozenset(lines)))
    return together


class _Index(NamedTuple):
    """A table of documents. A new row takes the form of its last."""

    line: int
    cells: list[str]
    column: int
    """The one that names the document."""

    @property
    def is_padded(self) -> bool:
        return any(cell.endswith("  ") for cell in self.cells)

    def row(self, pointer: Pointer, path: str, holder: Source) -> str:
        model = self.cells[self.column]
        details = pointer.listed_topics or ", ".join(f"`{one}/`" for one in pointer.folders)
        texts = [pointer.title, details or pointer.title]
        if len(self.cells) == 2:
            texts = [pointer.title + (pointer.phrases.brackets.format(details) if details else "")]
        if "**" in self.cells[self.column == 0]:
            texts[0] = f"**{texts[0]}**"
        link = as_link(holder.pointing_to(path))
        span = f"`@{path}`" if "`@" in model else f"`{path}`"
        texts.insert(self.column, link if "](" in model else span)
        if self.is_padded:
            widths = [len(cell) - 2 for cell in self.cells]
            texts = list(map(str.ljust, texts, widths))
        return f"| {' | '.join(texts)} |"


def _index_for(path: str, needs: Needs, moves: list[Move]) -> _Index | None:
    """A table that stays, whose rows name documents, some of them near the new one."""
    source = needs.source
    named = dict(needs.places.documents)
    for table in source.document.tree.blocks:
        rows = table.lines[2:]
        if table.kind != "table" or sum(row in named for row in rows) < max(2, len(rows) - 1):
            continue
        if any(move.path == source.path and move.takes(rows[0]) for move in moves):
            continue
        # A table of one other folder's files, such as decisions, is no place for the new one.
        folders = {paths.parent(named[row]) for row in rows if row in named}
        top = paths.parent(path) if len(folders) < 3 else path.partition("/")[0]
        beside = [row for row in rows if named.get(row, "").startswith(f"{top}/")]
        lists_skills = any(paths.basename(named[row]) == SKILL_FILE for row in beside)
        if not beside or lists_skills or not source.pins.kept.isdisjoint(rows):
            continue
        cells = source.line(beside[-1]).strip().strip("|").split("|")
        columns = [at for at, cell in enumerate(cells) if paths.basename(named[beside[-1]]) in cell]
        if len(cells) in (2, 3) and columns:
            return _Index(rows[-1], cells, columns[0])
    return None


def _relinks(files: dict[str, "_File"], sources: Sources) -> Iterator[Rewrite]:
    """For the links from other documents to a heading that moves."""
    if not files:
        return
    repository = sources.survey.repository
    signs = {f"{paths.basename(path)}#" for path in files}
    for path in sources.documents_with_fragments:
        source = sources[path]
        if not any(sign in source.document.text for sign in signs):
            continue
        if source.document.decoded.is_lossy or why_derived(sources.survey, source.document):
            continue
        for link in source.document.links:
            written, mark, fragment = link.destination.partition("#")
            target = source.links.target_of(written)
            file = files.get(repository.resolve(target).path) if target and mark else None
            if file is None or file.source is source:
                continue
            place = file.source.links.heading_place(mark + fragment, file.home_of)
            if place is None or place == (file.source.path, mark + fragment):
                continue
            holder = files[path].home_of(link.line) if path in files else path
            start = link.column - 1
            edit = Edit(start, start + len(link.destination), link_to(place[0], holder) + place[1])
            yield Rewrite(path, range(link.line, link.line + 1), within_line=edit)


def _left_out_of_archives(
    new_files: dict[tuple[str, range], str], evidence: Evidence
) -> Iterator[Rewrite]:
    """Text that `git archive` left out must not ship from its new file."""
    survey = evidence.sources.survey
    attributes = survey.library.find(".gitattributes")
    if not attributes or attributes.decoded.is_lossy or "export-ignore" not in attributes.text:
        return
    is_exported, patterns = evidence.activity.is_exported, []
    for (old, _), path in new_files.items():
        if is_exported(path) and not is_exported(old):
            is_new = not survey.repository.exists(paths.parent(path))
            pattern = f"/{paths.parent(path) if is_new else path}"
            patterns.append(json.dumps(pattern, ensure_ascii=False) if " " in pattern else pattern)
    last = len(attributes.lines)
    if added := [f"{pattern} export-ignore" for pattern in dict.fromkeys(patterns)]:
        yield Rewrite(attributes.path, range(last, last + 1), (attributes.line(last), *added))


def _with_same_edits(twin: Source, source: Source, text: str) -> bytes:
    """The twin's bytes, given the source's new text. Only lines that both have are ever edited."""
    same = source.lines_in(twin)
    new = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    lines = list(twin.document.lines)
    matcher = SequenceMatcher(None, source.document.lines, new, autojunk=False)
    for action, start, stop, new_start, new_stop in reversed(matcher.get_opcodes()):
        first = same.get(start + 1, 0) - 1 if stop > start else same.get(start, -1)
        if action != "equal" and first >= 0:
            lines[first : first + stop - start] = new[new_start:new_stop]
    saved = twin.document.saved
    ending = "\n" if text.endswith("\n") else ""
    return saved.encode(saved.new_lines("\n".join(lines) + ending))


class _File:
    """One original file, and the new files that take lines from it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._homes: dict[int, str] = {}
        self._sent: list[tuple[list[Relocation], str]] = []
        self._insertions: dict[int, list[str]] = {}
        """What stands where a line left, as a block of its own."""
        self._rows: dict[int, list[str]] = {}
        """What follows the last line of a table."""
        self._replacements: dict[int, tuple[str, ...]] = {}
        self._edits: dict[int, list[Edit]] = {}

    def home_of(self, line: int) -> str:
        return self._homes.get(line, self.source.path)

    def send(self, group: list[Relocation], path: str, index: _Index | None) -> None:
        self._sent.append((group, path))
        for one in group:
            self._homes.update(dict.fromkeys(one.leaving, path))
        first, section = group[0], group[0].section
        stub = first.stub(self.source.pointing_to(path))
        if group[1:]:
            heading = f"{'#' * section.level} {first.pointer.title}"
            self._insertions[section.lines.start] = [heading, "", *stub]
            return
        # Below its opening text if that stays, and above any subsection that does.
        self._insertions[min(*first.leaving, section.opening.stop)] = stub
        if index and first.pointer.title:
            row = index.row(first.pointer, path, self.source)
            # A row that is too wide would fail the formatter that keeps the columns even.
            if not index.is_padded or len(row) == len(self.source.line(index.line)):
                self._rows.setdefault(index.line, []).append(row)

    def link_ties(self) -> Iterator[CrossReference]:
        """Makes a link of "*Logging* below" where that is now in another file."""
        for line, target, words in ties(self.source):
            holder, home = self.home_of(line), self.home_of(target)
            if words is None or holder == home:
                continue
            group = next(name for name in ("marked", "bare", "loose") if words[name])
            stays = holder == self.source.path
            place = self.source.pointing_to(home) if stays else link_to(home, holder)
            link = f"{words[group]} ({place})" if place[0] == "`" else f"[{words[group]}]({place})"
            link += words["noun"] or ""
            self._edits.setdefault(line, []).append(Edit(words.start(group), words.end(), link))
            name = words["inner"] or words[group]
            path = self.source.path
            yield CrossReference(path=path, line=line, name=name, holder=holder, destination=home)

    def rewrite(self, rewrite: Rewrite) -> None:
        first = rewrite.lines.start
        if rewrite.within_line:
            self._edits.setdefault(first, []).append(rewrite.within_line)
        else:
            self._replacements.update(dict.fromkeys(rewrite.lines, ()))
            self._replacements[first] = rewrite.text

    def contents(self) -> dict[str, bytes]:
        text = self._what_stays()
        contents = {self.source.path: self.source.document.saved.encode(text)}
        for twin in self.source.twins:
            contents[twin.path] = _with_same_edits(twin, self.source, text)
        for group, path in self._sent:
            contents[path] = self._new_file(group, path).encode()
        return contents

    def _what_stays(self) -> str:
        source, saved = self.source, self.source.document.saved
        output: list[str] = []
        staying = set()
        follows_insertion = False
        for line in source.every_line:
            if line in self._insertions:
                self._add_block(output, self._insertions[line])
                follows_insertion = True
            if line not in self._homes:
                staying.add(line)
                for text in self._lines_for(line, source.path):
                    if follows_insertion and text.strip():
                        output.append(saved.newline)
                    follows_insertion = False
                    output.append(text)
            output += self._ended(self._rows.get(line, ()))
        self._add_definitions(output, staying, source.path)
        if source.line(source.every_line[-1]).strip():
            while output and not output[-1].strip():
                output.pop()
        if saved.ending(source.every_line[-1]):
            return "".join(output)
        return "".join(output).removesuffix(saved.newline)

    def _new_file(self, group: list[Relocation], path: str) -> str:
        title, newline = group[0].pointer.title, self.source.document.saved.newline
        parts = [self._what_leaves(one, path, level=2 if group[1:] else 1) for one in group]
        if group[1:]:
            parts.insert(0, f"# {title}{newline}")
        # The text keeps its licence, which a check such as REUSE asks of every file.
        licence = _LICENCE.match(self.source.document.body)
        header = [*group[0].home.header, *(f"{licence[0]}\n".split("\n") if licence else ())]
        return "".join(self._ended(header)) + newline.join(parts)

    def _what_leaves(self, relocation: Relocation, path: str, level: int) -> str:
        section = relocation.section
        promoted = self._promotable_headings(relocation)
        output: list[str] = []
        lines = [n for n in section.lines if n in section.heading or n in relocation.leaving]
        for line in lines:
            for text in self._lines_for(line, path):
                if line in promoted:
                    output.append("#" * level + text.lstrip().removeprefix("#" * section.level))
                else:
                    output.append(text)
        self._add_definitions(output, set(lines), path)
        return "".join(output)

    def _promotable_headings(self, relocation: Relocation) -> set[int]:
        """Those to raise, so that the new file has a title. None, if any is underlined."""
        section = relocation.section
        inner = [block for block in section.blocks if block.kind == "heading"]
        if len(section.heading) != 1 or any(one.last_line > one.first_line for one in inner):
            return set()
        return {section.lines.start, *(one.first_line for one in inner)}

    def _lines_for(self, line: int, path: str) -> list[str]:
        if line in self._replacements:
            return self._ended(self._replacements[line])
        saved = self.source.document.saved
        return [self._text(line, path) + (saved.ending(line) or saved.newline)]

    def _text(self, line: int, path: str) -> str:
        own = self._edits.get(line, [])
        starts = {edit.start for edit in own}
        relinks = self.source.links.edits(line, path, self.home_of)
        return edited(self.source.line(line), own + [e for e in relinks if e.start not in starts])

    def _add_definitions(self, output: list[str], lines: set[int], path: str) -> None:
        if definitions := self.source.links.missing_definitions(lines):
            self._add_block(output, [self._text(line, path) for line in definitions])

    def _add_block(self, output: list[str], lines: list[str]) -> None:
        if output and output[-1].strip():
            output += self._ended([""])
        output += self._ended(lines)

    def _ended(self, lines: Sequence[str]) -> list[str]:
        return [line + self.source.document.saved.newline for line in lines]
