"""The moves that need no new file: for a duplicate, an import, or a rule that lacks its scope."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from contextcap.agents.model import STARTUP, Item
from contextcap.agents.notes import Reference
from contextcap.agents.rule_files import covers_everything
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.frontmatter import Frontmatter, parse_frontmatter
from contextcap.documents.markdown.sections import heading_title, plain_text
from contextcap.documents.markdown.tree import Node
from contextcap.documents.prose.constraints import binds, ends_in_colon
from contextcap.repo import paths
from contextcap.rules.line_count import stand_in
from contextcap.shrink.fit.limits import Overage, Size
from contextcap.shrink.fit.moves import Move, Rewrite
from contextcap.shrink.fit.need import Evidence, Need
from contextcap.shrink.fit.sources import (
    Source,
    Sources,
    is_changelog_or_licence,
    is_main_file,
    stem,
)
from contextcap.shrink.pointers import (
    Pointer,
    bold_label,
    label,
    pointer_with_headings,
)
from contextcap.wording import shortened

_SCOPE_FIELDS = ("paths", "globs", "applyTo", "glob", "path")
_PARSED = ("valid", "repaired")


class _Copy(NamedTuple):
    path: str
    lines: range
    heading: str
    is_removable: bool
    leaves_gap: bool
    """Whether a heading or a lead-in would be left with nothing after it."""


class DuplicateMoves:
    """Removes an exact copy of a passage. Dropping a reworded one would lose a sentence."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._survey = sources.survey
        self._passages: dict[str, list[tuple[str, _Copy]]] = {}
        self._covered: dict[tuple[str, str], bool] = {}
        self._is_read_by_itself = cache(self._find_if_read_by_itself)

    def moves(
        self, overage: Overage, loaded: tuple[str, ...], chosen: list[Move]
    ) -> Iterator[Move]:
        """`loaded` are the files that still load at startup, in the order that they do."""
        groups: dict[str, list[_Copy]] = {}
        for path in loaded:
            for text, copy in self._passages_of(self._sources[path]):
                groups.setdefault(text, []).append(copy)
        removed = {(m.path, line) for m in chosen if m.kind == "duplicate" for line in m.lines}
        kept = {(m.original[0], line) for m in chosen if m.original for line in m.original[1]}
        for copies in (copies for copies in groups.values() if len(copies) > 1):
            for copy in reversed(copies):
                places = {(copy.path, line) for line in copy.lines}
                if copy.path not in overage.files or not copy.is_removable:
                    continue
                if not (places.isdisjoint(kept) and places.isdisjoint(removed)):
                    continue
                tokens = self._sources[copy.path].size(copy.lines).tokens
                if tokens < self._survey.config.min_duplicate_tokens:
                    break
                if original := self._original(copy, copies, removed):
                    removed |= places
                    kept |= {(original.path, line) for line in original.lines}
                    yield self._move(copy, original)
        for move in self._repeated_imports(overage):
            if (move.path, move.lines.start) not in removed:
                yield move

    def _original(
        self, copy: _Copy, copies: list[_Copy], removed: set[tuple[str, int]]
    ) -> _Copy | None:
        return next(
            (
                other
                for other in copies
                if other is not copy
                and not self._sources[other.path].is_private  # Other checkouts lack it.
                and (other.path == copy.path or not self._is_read_by_itself(copy.path))
                and not (copy.leaves_gap and _have_one_name(other, copy))
                and self._loads_with(other.path, copy.path)
                and other.lines.stop <= self._cut_at.get(other.path, other.lines.stop)
                and not any((other.path, line) in removed for line in other.lines)
            ),
            None,
        )

    def _find_if_read_by_itself(self, path: str) -> bool:
        """Whether instructions send an agent there that does not load it, nor perhaps the rest."""
        readers = self._sources[path].items.keys()
        files = self._survey.files.values()
        return any(path in file.document.text and file.items.keys() - readers for file in files)

    @cached_property
    def _cut_at(self) -> dict[str, int]:
        cuts = (cut for agent in self._survey.agents for cut in agent.notes.cuts)
        return {cut.path: cut.line for cut in sorted(cuts, key=lambda cut: -cut.line)}

    def _loads_with(self, original: str, copy: str) -> bool:
        """Whether every agent, wherever it starts, has `original` by the time it reads `copy`."""
        if (original, copy) not in self._covered:
            pairs = ((items.get(original), items[copy]) for items in self._loads if copy in items)
            self._covered[original, copy] = all(
                first and (first.when == STARTUP or first.trigger == second.trigger)
                for first, second in pairs
            )
        return self._covered[original, copy]

    @cached_property
    def _loads(self) -> list[dict[str, Item]]:
        return [{i.path: i for i in load.items if i.is_text} for load in self._survey.loads]

    def _passages_of(self, source: Source) -> list[tuple[str, _Copy]]:
        if source.path not in self._passages:
            self._passages[source.path] = list(self._find_passages(source))
        return self._passages[source.path]

    def _find_passages(self, source: Source) -> Iterator[tuple[str, _Copy]]:
        document, heading = source.document, ""
        blocks = document.tree.blocks if source.is_prose else []
        pinned = source.pins.kept | source.pins.marked
        pinned.update(one.mention.line for one in self._sources.references.get(source.path, ()))
        for at, block in enumerate(blocks):
            if block.kind == "heading":
                heading = heading_title(document.tree.source(block))
                continue
            before, after = blocks[at - 1] if at else block, blocks[at + 1 : at + 2]
            is_alone = before.kind == "heading" and (not after or after[0].kind == "heading")
            is_led = at > 0 and _leads_in(source, before)
            is_bullets = block.kind == "list" and not block.detail and len(block.children) > 1
            # A lead-in such as "Never:" changes what its items mean, so they go all or none.
            for part in [block, *(block.children if is_bullets and not is_led else ())]:
                lines = range(part.first_line, part.last_line + 1)
                if part.end - part.start < self._survey.config.min_duplicate_tokens:
                    continue
                is_removable = not (
                    source.why_protected
                    or _leads_in(source, part)
                    or not pinned.isdisjoint(lines)
                    or document.suppresses("duplicate-content", lines.start)
                )
                gap = part is block and (is_alone or is_led)
                # The same words mean something else under "Forbidden" than under "Allowed".
                text = f"{heading if binds(heading) else ''}\n{_comparable_text(source, part)}"
                yield text, _Copy(source.path, lines, heading, is_removable, gap)

    def _move(self, copy: _Copy, original: _Copy) -> Move:
        source, lines = self._sources[copy.path], copy.lines
        text: tuple[str, ...] = ()
        if copy.leaves_gap:
            section = f'"{label(original.heading)}" in ' if original.heading else ""
            text = (f"See {section}`{original.path}`.",)
            if source.line(lines.start - 1).strip():
                text = ("", *text)
            if source.line(lines.stop).strip():
                text = (*text, "")
        elif not source.line(lines.start - 1).strip() and not source.line(lines.stop).strip():
            is_last = lines.stop not in source.every_line
            lines = range(max(lines.start - is_last, 1), lines.stop + (not is_last))
        title = shortened(plain_text(source.document.excerpt(copy.lines[0], copy.lines[-1])), 50)
        return Move(
            "duplicate",
            copy.path,
            copy.lines,
            title,
            source.size(lines).less(self._sources.measure(text)),
            rewrites=(Rewrite(copy.path, lines, text),),
            original=(original.path, original.lines),
        )

    def _repeated_imports(self, overage: Overage) -> Iterator[Move]:
        """Gemini loads a file once for every import that reaches it."""
        startup = overage.load.startup if overage.load else []
        times = Counter(item.path for item in startup if item.kind == "import")
        tokens = {item.path: item.tokens for item in startup if item.is_text}
        first: dict[str, Reference] = {}
        for reference in (r for path in overage.files for r in self._sources.imports(path)):
            original = first.setdefault(reference.target, reference)
            if (
                times[reference.target] > 1
                and reference is not original
                and not self._sources[original.source].is_private
                and not self._sources[reference.source].why_protected
                and reference.mention.line not in self._sources[reference.source].pins.kept
                and self._loads_with(original.source, reference.source)
            ):
                line, first_line = reference.mention.line, original.mention.line
                yield Move(
                    "duplicate",
                    reference.source,
                    range(line, line + 1),
                    f"a second import of {reference.target}",
                    Size(tokens[reference.target]),
                    rewrites=(_as_mention(reference),),
                    original=(original.source, range(first_line, first_line + 1)),
                )


class ImportMoves:
    """Turns an `@` import into a pointer, which an agent opens when it needs to."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._sources = evidence.sources
        self._moves: dict[tuple[tuple[str, ...], tuple[str, ...]], Move] = {}

    def moves(self, overage: Overage, loaded: dict[str, bool]) -> Iterator[Move]:
        """`loaded` holds the files that load at startup, and whether only an import loads each."""
        leading_to: dict[str, list[Reference]] = {}
        for path in loaded:
            for reference in self._sources.imports(path):
                leading_to.setdefault(reference.target, []).append(reference)
        for path in overage.files:
            if not loaded.get(path) or path not in leading_to:
                continue
            unloaded = self._unloaded(path, loaded)
            references = [one for one in leading_to[path] if one.source not in unloaded]
            if any(self._sources[file].pins.kept for file in unloaded):
                continue
            if self._sources[path].is_private:  # A pointer quotes its title and headings.
                continue
            if references and all(map(self._can_change, references)):
                key = (tuple(unloaded), tuple(one.source for one in references))
                if key not in self._moves:
                    self._moves[key] = self._move(references, unloaded)
                yield self._moves[key]

    def _unloaded(self, target: str, loaded: dict[str, bool]) -> list[str]:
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
        if importer.why_protected or reference.mention.line in importer.pins.kept:
            return False
        # An import of the instructions themselves stays: no agent would think to open them.
        survey = self._sources.survey
        if is_main_file(target.path) and paths.is_within(importer.path, paths.home(target.path)):
            return False
        imports_instructions = any(
            item.kind == "instructions" for item in importer.items.values()
        ) and (stand_in(survey, survey.files[importer.path]).path == target.path)
        return not (imports_instructions and not target.why_protected and target.constraints)

    def _move(self, references: list[Reference], unloaded: list[str]) -> Move:
        files = [self._sources[path] for path in unloaded]
        target = files[0]
        needs = [self._evidence[file].of_file() for file in files]
        need = Need(max(one.rank for one in needs), sum(one.risk for one in needs))
        rewrites = tuple(self._rewrite(reference, target) for reference in references)
        saving = Size()
        for file in files:
            saving = saving.plus(file.size(file.every_line))
        added = [rewrite.within_line.text for rewrite in rewrites if rewrite.within_line]
        return Move(
            "import",
            target.path,
            target.every_line,
            references[0].source,
            saving.less(self._sources.measure(added)),
            need,
            rewrites=rewrites,
            unloaded=frozenset(unloaded),
        )

    def _rewrite(self, reference: Reference, target: Source) -> Rewrite:
        importer = self._sources[reference.source]
        if reference.mention.stands_alone:
            link = importer.pointing_to(reference.target)
            return _as_mention(reference, _pointer_to_file(target, importer).sentence(link))
        # Inside a sentence or a table, the words around the path already say what it is for.
        rewrite = _as_mention(reference)
        line = importer.line(reference.mention.line)
        edit = rewrite.within_line
        if edit and line.startswith("|") and line.startswith("  ", edit.end):
            # The backticks take one column more than the `@`, which the padding gives back.
            return rewrite._replace(within_line=edit._replace(end=edit.end + 1))
        return rewrite


def scoping_moves(overage: Overage, sources: Sources) -> Iterator[Move]:
    """Gives a Claude rule the `paths:` that its author meant it to have."""
    if overage.unit != "token":
        return
    unscoped = set()
    for agent in sources.survey.agents:
        if overage.load is None or overage.load.agent == agent.name:
            unscoped |= {note.path for note in agent.notes.unscoped}
    for source in sources.editable(tuple(path for path in overage.files if path in unscoped)):
        is_pinned = source.pins.kept or source.document.suppresses("rule-unscoped", 1)
        if not is_pinned and (move := _scoped(source)):
            yield move


def _have_one_name(one: _Copy, other: _Copy) -> bool:
    """ "See X", below a heading X of the same file, would seem to mean itself."""
    return (one.path, one.heading) == (other.path, other.heading)


def _leads_in(source: Source, block: Node) -> bool:
    """Whether a paragraph only introduces the next block."""
    if block.kind != "paragraph":
        return False
    text = source.line(block.last_line).rstrip()
    if ends_in_colon(text):
        return True
    is_one_line = block.first_line == block.last_line
    return is_one_line and text.endswith("**") and bool(bold_label(source.document.tree, block))


def _comparable_text(source: Source, block: Node) -> str:
    """Prose may be wrapped differently, but in code every space counts."""
    text = source.document.excerpt(block.first_line, block.last_line)
    is_prose = block.kind in ("paragraph", "item") and not block.children
    return " ".join(text.split()) if is_prose else "\n".join(map(str.rstrip, text.split("\n")))


def _as_mention(reference: Reference, text: str = "") -> Rewrite:
    """Puts the path in backticks, or `text`, where the import stands."""
    mention = reference.mention
    end = mention.column + len(mention.written)
    fragment = "".join(mention.written.partition("#")[1:])
    edit = Edit(mention.column - 1, end, text or f"`{reference.target}{fragment}`")
    return Rewrite(reference.source, range(mention.line, mention.line + 1), within_line=edit)


def _pointer_to_file(target: Source, importer: Source) -> Pointer:
    tree = target.document.tree
    blocks = tree.blocks if target.is_prose else []
    title = ""
    if blocks and blocks[0].kind == "heading" and blocks[0].detail == "1":
        title = heading_title(tree.source(blocks[0]))
        blocks = blocks[1:]
    if is_changelog_or_licence(target.path):
        blocks = []
    # A document for people binds no agent, whatever it says.
    has_rules = bool(target.orders) and not target.why_protected
    title = title or stem(target.path)
    return pointer_with_headings(
        target.document, title, blocks, has_rules=has_rules, phrases=importer.phrases
    )


def _scoped(source: Source) -> Move | None:
    text = source.document.text
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
    frontmatter = parse_frontmatter(text.lstrip())
    field = next((field for field in _SCOPE_FIELDS if frontmatter.globs(field)), None)
    if field is None or frontmatter.is_on("alwaysApply"):
        return None
    patterns = _patterns(frontmatter, field)
    if not patterns or covers_everything(patterns):
        return None
    old = text.lstrip()[: frontmatter.length].removesuffix("\n").split("\n")
    # Cursor or Copilot may read the same file through a link, and needs its own field.
    is_shared = len(source.items) > 1 or any(item.link for item in source.items.values())
    replaced = {"paths"} if is_shared else {"paths", field}
    for rewritten in (replaced, set(frontmatter.fields)):
        new = _rewritten(old, frontmatter, patterns, replaced, rewritten)
        result = parse_frontmatter("\n".join(new) + "\n")
        if result.status in _PARSED and result.globs("paths") == patterns:
            lines = range(1, blank_lines + len(old) + 1)
            return Move(
                "scope",
                source.path,
                lines,
                ", ".join(patterns),
                source.size(source.every_line),
                rewrites=(Rewrite(source.path, lines, tuple(new)),),
                unloaded=frozenset({source.path}),
            )
    return None


def _patterns(frontmatter: Frontmatter, field: str) -> tuple[str, ...]:
    found = frontmatter.globs(field)
    if frontmatter.status == "broken":  # Its values are raw text, such as `[a/**, b/**`.
        found = tuple(re.sub(r"""^\[?["' ]*|["' ]*\]?$""", "", pattern) for pattern in found)
    # To Claude, `*.py` means the root alone. A scope that is too wide loses nothing.
    widened = (p if "/" in p or field == "paths" else f"**/{p}" for p in found if p)
    return tuple(widened)


def _rewritten(
    old: list[str],
    frontmatter: Frontmatter,
    patterns: tuple[str, ...],
    dropped: set[str],
    quoted: set[str],
) -> list[str]:
    """The frontmatter's lines with `paths:` for the `dropped` fields, and others made valid."""
    field_at = {line: field for field, line in frontmatter.field_lines.items()}
    new, current = [], ""
    for number, line in enumerate(old[:-1], start=1):
        current = field_at.get(number, current if line[:1] in (" ", "\t", "-", "]") else "")
        if current not in dropped | quoted:
            new.append(line)
        elif current not in dropped and number in field_at:
            new.append(f"{current}: {json.dumps(frontmatter.fields[current], ensure_ascii=False)}")
    listed = (f"  - {json.dumps(pattern, ensure_ascii=False)}" for pattern in patterns)
    return [*new, "paths:", *listed, old[-1]]
