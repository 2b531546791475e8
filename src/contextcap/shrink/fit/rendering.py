"""Applies moves to the original files. Every line ends up in exactly one place."""

import json
from collections.abc import Callable

from contextcap.documents.constraints import Constraint, as_list
from contextcap.markdown.edit import Edit, edited
from contextcap.prose.obligations import COMMANDS, EVERY_RULE, Brevity
from contextcap.repository import paths
from contextcap.shrink.fit.model import Move, Outcome, Piece, Rewrite
from contextcap.shrink.fit.places import Places
from contextcap.shrink.fit.source import Source, Sources
from contextcap.shrink.summaries import label, summary


def render(moves: list[Move], sources: Sources, places: Places) -> Outcome:
    moved = sorted((m for m in moves if m.piece), key=lambda move: (move.path, move.lines.start))
    files: dict[str, _File] = {}

    def file(path: str) -> _File:
        if path not in files:
            files[path] = _File(sources[path])
        return files[path]

    parts = [(move, part) for move in moved for part in one_for_each_file(move)]
    assigned = places.assign([part for _, part in parts])
    placed = list(
        zip(parts, _shared([part for _, part in parts], assigned, moves, sources), strict=True)
    )
    new_files: dict[tuple[str, range], list[str]] = {}
    for (move, _), path in placed:
        new_files.setdefault((move.path, move.lines), []).append(path)
    # Outer pieces first, so that one inside leaves its pointer in the outer one's file.
    for (_, part), path in sorted(placed, key=lambda pair: -len(pair[0][0].lines)):
        file(part.path).send(part, path)
    for rewrite in dict.fromkeys(rewrite for move in moves for rewrite in move.rewrites):
        file(rewrite.path).rewrite(rewrite)
    return Outcome(
        {path: data for _, one in sorted(files.items()) for path, data in one.contents().items()},
        new_files,
        {(path, line): to for path, one in files.items() for line, to in one.homes.items()},
    )


def _shared(
    parts: list[Move], assigned: list[str], moves: list[Move], sources: Sources
) -> list[str]:
    """Copies kept for different agents stay copies: edited alike, they name the same new files."""
    edits: dict[str, set[object]] = {}
    for move in moves:
        edits.setdefault(move.path, set()).add((move.kind, move.lines, what_stays(move)))
        for rewrite in move.rewrites:
            edits.setdefault(rewrite.path, set()).add(rewrite._replace(path=""))
    likeness = {
        path: (paths.parent(path), sources[path].document.text, frozenset(made))
        for path, made in edits.items()
    }
    first: dict[object, str] = {}
    return [
        first.setdefault((likeness[part.path], part.lines, paths.parent(path)), path)
        for part, path in zip(parts, assigned, strict=True)
    ]


def one_for_each_file(move: Move) -> list[Move]:
    entries = move.piece.entries if move.piece else ()
    return [move._replace(lines=e.lines, title=e.title, piece=e) for e in entries] or [move]


def what_stays(move: Move) -> Brevity | None:
    if not move.repeats_constraints:
        return None
    return COMMANDS if move.moves_constraints else EVERY_RULE


def repeated(source: Source, move: Move) -> list[Constraint]:
    """The rules that a move leaves below its pointer."""
    rules = source.rules_in(move.lines) if move.repeats_constraints else []
    return [r for r in rules if not move.moves_constraints or COMMANDS.keeps(r.text(source.line))]


def pointer(source: Source, move: Move, path: str, line_at: Callable[[int], str]) -> list[str]:
    """What stays in place of a piece that went to `path`."""
    assert move.piece
    if move.kind == "skill":
        text = f"Follow the `{paths.basename(paths.parent(path))}` skill"
    else:
        text = summary(source.document.structure, move.piece.blocks) or "Details"
    listed = list(as_list(repeated(source, move), line_at, what_stays(move)))
    if move.piece.shape == "entry":
        return [f"- {label(move.title)}: {text} (see: {path})", *(f"  {rule}" for rule in listed)]
    heading = [move.piece.new_heading, ""] if move.piece.new_heading else []
    return [*heading, f"{text} (see: {path})", *listed]


def skill_header(source: Source, piece: Piece, path: str) -> list[str]:
    covers = ": ".join(
        filter(None, (label(piece.title), summary(source.document.structure, piece.blocks)))
    )
    # The specification's validator ends the frontmatter at any `---`.
    description = f"{covers.rstrip('.')}. Use when a task calls for these steps.".replace(
        "---", "-"
    )
    name = paths.basename(paths.parent(path))
    quoted = json.dumps(description, ensure_ascii=False)
    return ["---", f"name: {name}", f"description: {quoted}", "---", ""]


class _File:
    """One original file, and the new files that take lines from it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.homes: dict[int, str] = {}
        self._pointers: dict[int, list[tuple[Move, str, str]]] = {}
        self._replacements: dict[int, tuple[str, ...]] = {}
        self._insertions: dict[int, list[tuple[str, ...]]] = {}
        self._edits: dict[int, list[Edit]] = {}
        self._output: dict[str, list[str]] = {source.path: []}
        self._taken: dict[str, set[int]] = {source.path: set()}
        self._wants_gap: set[str] = set()
        self._list_goes_on_at = 0

    def home_of(self, line: int) -> str:
        return self.homes.get(line, self._source.path)

    def send(self, move: Move, path: str) -> None:
        first = move.lines.start
        self._pointers.setdefault(first, []).append((move, self.home_of(first), path))
        self.homes |= dict.fromkeys(move.lines, path)
        self._output[path], self._taken[path] = [], set()

    def rewrite(self, rewrite: Rewrite) -> None:
        first = rewrite.lines.start
        if rewrite.within_line:
            self._edits.setdefault(first, []).append(rewrite.within_line)
        elif rewrite.lines:
            self._replacements |= dict.fromkeys(rewrite.lines, ()) | {first: rewrite.text}
        else:
            self._insertions.setdefault(first, []).append(rewrite.text)

    def contents(self) -> dict[str, bytes]:
        source = self._source
        for line in range(1, source.every_line.stop + 1):
            for text in self._insertions.get(line, ()):
                self._add_block(source.path, text)
            for move, holder, path in self._pointers.get(line, ()):
                self._begin(move, holder, path)
            if line in self._replacements:
                self._add_new(self.home_of(line), self._replacements[line])
            elif line in source.every_line:
                self._copy(line, self.home_of(line))
        for path, taken in self._taken.items():
            if definitions := source.links.missing_definitions(taken):
                self._add_block(path, [self._text(line, path) for line in definitions])
        texts = {path: "".join(lines) for path, lines in self._output.items()}
        own = texts.pop(source.path)
        if not source.document.saved.ending(source.every_line[-1]):
            own = own.removesuffix(source.document.saved.newline)
        new = {
            path: text.rstrip("\r\n") + source.document.saved.newline
            for path, text in texts.items()
        }
        return {source.path: source.document.saved.encode(own)} | {
            p: t.encode() for p, t in new.items()
        }

    def _begin(self, move: Move, holder: str, path: str) -> None:
        assert move.piece
        source = self._source
        lines = pointer(source, move, path, lambda line: self._text(line, holder))
        if move.piece.shape == "entry" and self._list_goes_on_at == move.lines.start:
            self._output[holder] += (line + source.document.saved.newline for line in lines)
        else:
            self._add_block(holder, lines)
        if move.piece.shape == "entry":
            self._list_goes_on_at = move.lines.stop
        for rule in repeated(source, move):
            self._taken[holder].update(rule.lines)
        if move.kind == "skill":
            self._add_new(path, skill_header(source, move.piece, path))
        for line in move.piece.heading:
            self._copy(line, path)
        self._wants_gap.add(path)

    def _text(self, line: int, path: str) -> str:
        own = self._edits.get(line, [])
        starts = {edit.start for edit in own}
        relinks = self._source.links.edits(line, path, self.home_of)
        return edited(self._source.line(line), own + [e for e in relinks if e.start not in starts])

    def _copy(self, line: int, path: str) -> None:
        text, saved = self._text(line, path), self._source.document.saved
        if path in self._wants_gap and text.strip():
            self._add_gap(path)
        self._wants_gap.discard(path)
        self._output[path].append(text + (saved.ending(line) or saved.newline))
        self._taken[path].add(line)

    def _add_new(self, path: str, lines: list[str] | tuple[str, ...]) -> None:
        if lines and path in self._wants_gap:
            self._wants_gap.discard(path)
            self._add_gap(path)
        self._output[path] += (line + self._source.document.saved.newline for line in lines)

    def _add_block(self, path: str, lines: list[str] | tuple[str, ...]) -> None:
        """With blank lines around, which keep it from joining its neighbours."""
        self._wants_gap.add(path)
        self._add_new(path, lines)
        self._wants_gap.add(path)

    def _add_gap(self, path: str) -> None:
        if self._output[path] and self._output[path][-1].strip():
            self._output[path].append(self._source.document.saved.newline)
