"""Moves that send a procedure to a skill, or a section to a detail file."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.prose.obligations import is_emphatic
from contextcap.shrink.fit.model import Kind, Move, Piece, Size
from contextcap.shrink.fit.outline import DETAIL_TOKENS, Outline
from contextcap.shrink.fit.places import Places
from contextcap.shrink.fit.rendering import one_for_each_file, pointer, skill_header, what_stays
from contextcap.shrink.fit.source import Source, Sources

# In a skill, Claude Code runs !`command` and substitutes for the others.
_ACTIVE_IN_SKILLS = ("!`", "```!", "$ARGUMENTS", "$0", "$1", "$2")


_SMALL_SECTION_TOKENS = 150
_COST_OF_MERGING = 5


class SectionMoves(NamedTuple):
    """One file's moves, from the least disruptive kind to the most."""

    skills: list[Move]
    reference: list[Move]
    reference_with_rules: list[Move]
    merged_reference: list[Move]
    guidance: list[Move]
    everything: list[Move]


def section_moves(
    source: Source, sources: Sources, places: Places, *, keeps_descriptions: bool
) -> SectionMoves:
    """A description is a rule by its wording alone, such as "the list is never empty"."""
    found = SectionMoves([], [], [], [], [], [])
    outline = Outline(source, sources)

    def variants(kind: Kind, piece: Piece) -> Iterator[Move]:
        return _variants(kind, piece, source, outline, sources, places, keeps_descriptions)

    for piece in _procedures(source, outline, sources):
        if move := next(variants("skill", piece), None):
            found.skills.append(move)
    for piece in outline.pieces():
        is_guidance = outline.guidance.is_guidance(piece.lines)
        is_large = source.size(piece.lines).tokens > 2 * DETAIL_TOKENS and len(piece.blocks) > 2
        is_merged = is_large or bool(piece.entries) or piece.shape == "several"
        for move in variants("extract", piece):
            if piece.shape == "everything":
                found.everything.append(move)
            elif is_guidance or (move.moves_constraints and not move.repeats_constraints):
                found.guidance.append(move)
            elif is_merged:
                is_early = _merges_early(move, source)
                (found.merged_reference if is_early else found.guidance).append(move)
            else:
                with_rules = move.repeats_constraints
                (found.reference_with_rules if with_rules else found.reference).append(move)
    return found


def _merges_early(move: Move, source: Source) -> bool:
    """Merging is worth its coarser pointers where it is many small sections, or holds no rule."""
    assert move.piece
    headings = sum(block.kind == "heading" for block in move.piece.blocks)
    is_many_small = source.size(move.lines).tokens < _SMALL_SECTION_TOKENS * headings
    return is_many_small or not move.repeats_constraints or bool(move.piece.entries)


def _procedures(source: Source, outline: Outline, sources: Sources) -> Iterator[Piece]:
    document = source.document
    is_skill = source.path in sources.survey.skills
    for procedure in () if is_skill else document.procedures:
        lines = range(procedure.first_line, procedure.last_line + 1)
        if (
            source.size(lines).tokens >= sources.survey.config.min_procedure_tokens
            and not document.suppresses("passive-has-actions", lines.start)
            and (piece := outline.around(lines))
        ):
            text = document.excerpt(piece.lines[0], piece.lines[-1])
            if not any(active in text for active in _ACTIVE_IN_SKILLS):
                yield piece


def _variants(
    kind: Kind,
    piece: Piece,
    source: Source,
    outline: Outline,
    sources: Sources,
    places: Places,
    keeps_descriptions: bool,
) -> Iterator[Move]:
    """With its rules repeated below the pointer, and then, if it has any, without."""
    if (path := places.provisional(source, kind, piece.title)) is None:
        return
    size, rules = source.size(piece.lines), source.rules_in(piece.lines)
    listing = sources.measure(skill_header(source, piece, path)).tokens if kind == "skill" else 0
    parts = piece.entries or (piece,)
    coarseness = sum((source.size(part.lines).tokens / DETAIL_TOKENS) ** 2 for part in parts)
    coarseness += _COST_OF_MERGING * (piece.shape == "several")
    sheds = not keeps_descriptions and not all(is_emphatic(r.text(source.line)) for r in rules)
    for stays in (True, False) if rules else (True,):
        move = Move(kind, source.path, piece.lines, piece.title, Size(), piece=piece)
        move = move._replace(
            moves_constraints=sheds or not stays, repeats_constraints=stays and bool(rules)
        )
        cost = outline.guidance.cost(piece.lines, what_stays(move)) + len(rules) / 10 + coarseness
        move = move._replace(cost=cost)
        pointers = (pointer(source, part, path, source.line) for part in one_for_each_file(move))
        left = sources.measure([line for lines in pointers for line in lines])
        # Repeating most of a section would only make two copies to keep in step.
        if not move.repeats_constraints or left.tokens <= 0.6 * size.tokens:
            yield move._replace(saving=size.less(left).less(Size(listing)))
        elif kind == "skill":
            return
