"""What an agent still reads at startup of a section that leaves: the lines most likely missed."""

import re
from typing import NamedTuple

from contextcap.documents.prose.constraints import Constraint
from contextcap.shrink.fit.need import Needs, Split
from contextcap.shrink.fit.objections import Statement
from contextcap.shrink.fit.sections import Section
from contextcap.shrink.fit.sources import Source
from contextcap.shrink.pointers import bold_label, label, says_nothing

_MAX_REPEATED = 3
_MAX_CHARACTERS = 600
_MAX_EXAMPLE_LINES = 5
_LEANS_ON_THE_REST = re.compile(
    r"(?i)@|\]\(#|\b(?:these|above|below|following|this (?:section|table|list))\b"
)


class Reminders(NamedTuple):
    summary: range
    """The first paragraph, which stays in place."""
    repeated: tuple[tuple[range, str], ...]
    """The lines and the text of what stands below the pointer, as well as in the new file."""
    risk: float
    """Of the statements that are neither."""


def reminders(needs: Needs, section: Section, split: Split, least_chance: float) -> Reminders:
    summary = range(0)
    repeated: dict[tuple[range, str], float] = {}
    missed = []
    for part in split.leaving:
        # Away from its headings, "Never pick major" does not say where it holds.
        titles = [*part.outer_titles, part.title][len(section.outer_titles) + 1 :]
        scope = f"**{', '.join(map(label, titles))}:** " if titles else ""
        for at, (statement, chance) in enumerate(needs.statements(part)):
            block, _, example = statement
            text = _by_itself(needs.source, statement) if chance >= least_chance else None
            if text and part is section and at == 0 and block.kind == "paragraph":
                summary = range(part.heading.stop, (example or block).lines.stop)
            elif text and _is_whole_order(needs, part, statement):
                repeated[block.lines, scope + text] = chance
            else:
                missed.append(chance)
    if len(repeated) > _MAX_REPEATED:  # A few out of many would pass for all.
        missed, repeated = [*missed, *repeated.values()], {}
    # A long list of unlikely statements is missed less than one likely rule.
    return Reminders(summary, tuple(repeated), sum(min(2 * one**2, one) for one in missed))


def _is_whole_order(needs: Needs, part: Section, statement: Statement) -> bool:
    """Only that can be repeated away from its neighbours, and mean the same."""
    block, lead_in, example = statement
    # Under "Wrong" or "Example", an order is only shown.
    if lead_in or example or says_nothing(part.title) or not needs.source.has_order(block.lines):
        return False
    # A line such as "**Optional plugins**" may limit the items below it.
    above = (one.block for one, _ in needs.statements(part) if one.block.end < block.start)
    labels = (one for one in above if bold_label(needs.source.document.tree, one))
    return block.kind != "item" or not any(labels)


def _by_itself(source: Source, statement: Statement) -> str | None:
    """On one line, with the short code that it introduces. None if it needs more."""
    block, _, example = statement
    is_step = source.line(block.first_line).lstrip()[:1].isdigit()
    has_parts = bool(block.descendants("list", "code", "table"))
    if block.kind not in ("paragraph", "item", "quote") or is_step or has_parts:
        return None
    if example and (example.kind != "code" or len(example.lines) > _MAX_EXAMPLE_LINES):
        return None
    lines = range(block.first_line, (example or block).lines.stop)
    fence = example.lines if example else range(0)
    text = Constraint(lines, is_binding=True, fence=fence).text(source.line)
    return None if len(text) > _MAX_CHARACTERS or _LEANS_ON_THE_REST.search(text) else text
