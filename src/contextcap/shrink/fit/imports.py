"""Moves that turn an `@` import into an index entry, which an agent opens when it needs to."""

import re
from collections.abc import Iterator

from contextcap.agents.notes import Reference
from contextcap.markdown.edit import Edit
from contextcap.markdown.headings import heading_title
from contextcap.markdown.mentions import without_imports
from contextcap.prose.obligations import EVERY_RULE
from contextcap.repository import paths
from contextcap.rules.line_count import stand_in
from contextcap.shrink.fit.guidance import Guidance
from contextcap.shrink.fit.model import Move, Need, Rewrite, Size
from contextcap.shrink.fit.places import MAIN_FILES
from contextcap.shrink.fit.protection import is_record
from contextcap.shrink.fit.source import Source, Sources
from contextcap.shrink.fit.stretches import managed_lines
from contextcap.shrink.summaries import label, shortened, summary


def as_mention(reference: Reference, text: str = "") -> Rewrite:
    """Puts the path in backticks, or `text`, where the import stands."""
    mention = reference.mention
    end = mention.column + len(mention.written)
    fragment = "".join(mention.written.partition("#")[1:])
    edit = Edit(mention.column - 1, end, text or f"`{reference.target}{fragment}`")
    return Rewrite(reference.source, range(mention.line, mention.line + 1), within_line=edit)


class Imports:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._guidance: dict[str, Guidance] = {}
        self._without_rules: dict[tuple[str, str], Move] = {}
        self._entries: dict[str, str] = {}

    def moves(
        self, need: Need, loaded: dict[str, bool], chosen: list[Move]
    ) -> Iterator[tuple[Move, bool]]:
        """Each move, and whether its document is guidance.

        `loaded` holds the files that load at startup, and whether only an import loads each.
        """
        rewrites = (rewrite for move in chosen for rewrite in move.rewrites)
        done = {(r.path, r.lines.start, r.within_line.start + 1) for r in rewrites if r.within_line}
        leading_to: dict[str, list[Reference]] = {}
        for reference in (r for path in loaded for r in self._sources.imports(path)):
            if (reference.source, reference.mention.line, reference.mention.column) not in done:
                leading_to.setdefault(reference.target, []).append(reference)
        for path in (path for path in need.files if loaded.get(path) and path in leading_to):
            departing = self._departing(path, loaded)
            references = [r for r in leading_to[path] if r.source not in departing]
            if references and all(map(self._can_change, references)):
                yield from self._variants(self._sources[path], references, departing)

    def without_rules(self, need: Need, chosen: list[Move]) -> list[Move]:
        """The other variant of each chosen move that left its document's rules behind."""
        repeating = (m for m in chosen if m.kind == "import" and m.repeats_constraints)
        return [
            self._without_rules[move.path, move.title]
            for move in repeating
            if move.title in need.files
        ]

    def _departing(self, target: str, loaded: dict[str, bool]) -> list[str]:
        """`target`, and the files that load only through it."""
        if not self._sources.imports(target):
            return [target]
        pending = [path for path, is_import in loaded.items() if not is_import]
        staying = set(pending)
        while pending:
            targets = {reference.target for reference in self._sources.imports(pending.pop())}
            new = (targets & loaded.keys()) - staying - {target}
            staying |= new
            pending += new
        return [target, *(path for path in loaded if path not in staying and path != target)]

    def _can_change(self, reference: Reference) -> bool:
        importer, target = self._sources[reference.source], self._sources[reference.target]
        if importer.why_protected or reference.mention.line in managed_lines(importer):
            return False
        # A bridge leads to the instructions themselves, which no agent would think to open.
        survey = self._sources.survey
        is_main = paths.basename(target.path) in (*MAIN_FILES, "copilot-instructions.md")
        if is_main and paths.is_within(importer.path, paths.home(target.path)):
            return False
        is_bridge = any(item.kind == "instructions" for item in importer.items.values()) and (
            stand_in(survey, survey.files[importer.path]).path == target.path
        )
        return not (is_bridge and not target.why_protected and target.constraints)

    def _variants(
        self, target: Source, references: list[Reference], departing: list[str]
    ) -> Iterator[tuple[Move, bool]]:
        files = [self._sources[path] for path in departing]
        size = Size(*map(sum, zip(*(file.size(file.every_line) for file in files), strict=True)))
        is_guidance = any(self._guidance_of(f).is_guidance(f.every_line) for f in files)
        rules = [rule for file in files for rule in _rules(file, references[0].source)]
        for stays in (True, False) if rules else (True,):
            rewrites = [
                *self._first_entry(references[0], rules if stays else []),
                *(self._entry(reference) for reference in references[1:]),
            ]
            added = [line for r in rewrites for line in r.text]
            added += [r.within_line.text for r in rewrites if r.within_line]
            cost = sum(
                self._guidance_of(f).cost(f.every_line, EVERY_RULE if stays else None)
                for f in files
            )
            move = Move(
                "import",
                target.path,
                target.every_line,
                references[0].source,
                size.less(self._sources.measure(added)),
                0 if is_record(target.path) else 1 + cost + len(rules),
                rewrites=tuple(rewrites),
                moves_constraints=not stays,
                repeats_constraints=stays and bool(rules),
                departing=frozenset(departing),
            )
            if not stays:
                self._without_rules[move.path, move.title] = move
            yield move, is_guidance

    def _guidance_of(self, source: Source) -> Guidance:
        if source.path not in self._guidance:
            name = re.sub(r"[-_.]", " ", paths.basename(source.path))
            whole = [(name, source.every_line, source.every_line)] if source.constraints else []
            self._guidance[source.path] = Guidance(source, whole)
        return self._guidance[source.path]

    def _first_entry(self, reference: Reference, rules: list[str]) -> Iterator[Rewrite]:
        yield self._entry(reference)
        if rules:
            blocks = self._sources[reference.source].document.structure.blocks
            line = reference.mention.line
            after = next((b.last_line for b in blocks if b.last_line >= line), line) + 1
            text = (f"From `{reference.target}`:", *(f"- {rule}" for rule in rules))
            yield Rewrite(reference.source, range(after, after), text)

    def _entry(self, reference: Reference) -> Rewrite:
        """Inside a sentence or a table, the words around the path already say what it is for."""
        if not reference.mention.stands_alone:
            return as_mention(reference)
        if reference.target not in self._entries:
            self._entries[reference.target] = _covers(self._sources[reference.target])
        text = f"{self._entries[reference.target]} (see: {reference.target})"
        return as_mention(reference, text)


def _covers(target: Source) -> str:
    structure = target.document.structure
    blocks, title = structure.blocks if target.is_prose else [], ""
    if blocks and blocks[0].kind == "heading" and blocks[0].detail == "1":
        title, blocks = label(shortened(heading_title(structure.source(blocks[0])), 60)), blocks[1:]
    covers = "" if is_record(target.path) else summary(structure, blocks)
    return ": ".join(filter(None, (title, covers))) or label(paths.basename(target.path))


def _rules(source: Source, holder: str) -> list[str]:
    def line_at(line: int) -> str:
        return source.links.moved(line, holder, lambda _: source.path)

    texts = (
        without_imports(rule.text(line_at, EVERY_RULE))
        for rule in source.rules_in(source.every_line)
    )
    return list(dict.fromkeys(texts))
