"""Tells guidance, which every task needs, from reference, which an agent can look up."""

import re
from itertools import accumulate

from contextcap.documents.constraints import Constraint
from contextcap.prose.obligations import EVERY_RULE, Brevity, is_emphatic
from contextcap.shrink.fit.source import Source

_RULES_TITLE = re.compile(
    r"""\b(?:rules?|principles?|conventions?|constraints?|guidelines?|polic(?:y|ies)|standards
    | style|philosophy|critical|important|security|safety|boundaries|gotchas|pitfalls)\b
    | 规则|规范|原则|约定|ルール|規約|原則|방침|규칙""",
    re.IGNORECASE | re.VERBOSE,
)
_BEARINGS_TITLE = re.compile(
    r"\b(?:overview|about|purpose|commands|glossary|terms|terminology|index)\b|愿景|索引|概要",
    re.IGNORECASE,
)
_MAX_BEARINGS_TOKENS = 3000
# A short overview or list of commands does the most for each of its tokens.
_SHORT_BEARINGS_TOKENS, _SHORT_BEARINGS_WEIGHT = 400, 3
# A long section's title says little about its subsections.
_MAX_TITLED_TOKENS = 1500
_GUIDANCE_SHARE = 0.4
# What it costs to take each of these out of sight. Only their ratios matter.
_COST_OF_COMMAND, _COST_OF_RULE, _COST_OF_ADVICE, _COST_OF_TITLED_TOKEN = 10, 2, 1, 0.05


class Guidance:
    def __init__(self, source: Source, sections: list[tuple[str, range, range]]) -> None:
        """Each section comes with its title, its lines, and those above its first subsection."""
        self._source = source
        weights: dict[int, int] = {}
        for title, lines, own_lines in sections:
            tokens = source.size(lines).tokens
            if _RULES_TITLE.search(title.replace("_", " ")):
                weights |= dict.fromkeys(lines if tokens <= _MAX_TITLED_TOKENS else own_lines, 1)
            elif _BEARINGS_TITLE.search(title) and tokens <= _MAX_BEARINGS_TOKENS:
                is_short = tokens <= _SHORT_BEARINGS_TOKENS
                weights |= dict.fromkeys(lines, _SHORT_BEARINGS_WEIGHT if is_short else 1)
        tokens_by_line = (
            source.size(range(line, line + 1)).tokens * weights.get(line, 0)
            for line in source.every_line
        )
        self._running = [0, *accumulate(tokens_by_line)]

    def _titled_tokens(self, lines: range) -> int:
        return self._running[lines.stop - 1] - self._running[lines.start - 1]

    def _tokens_of(self, constraint: Constraint) -> float:
        line_at = self._source.line
        share = len(constraint.text(line_at, EVERY_RULE)) / len(constraint.text(line_at) or " ")
        return share * self._source.size(constraint.lines).tokens

    def is_guidance(self, lines: range) -> bool:
        """Whether much of it is rules and advice, or stands under a title that promises them."""
        size = self._source.size
        stated = sum(map(self._tokens_of, self._source.constraints_in(lines)))
        most = max(stated, 2 * self._titled_tokens(lines))
        return most > _GUIDANCE_SHARE * size(lines).tokens

    def cost(self, lines: range, stays: Brevity | None) -> float:
        """Of moving the lines, apart from the rules that stay."""
        found = self._source.constraints_in(lines)
        rules = [rule.text(self._source.line) for rule in found if rule.is_binding]
        lost = (rule for rule in rules if not (stays and stays.keeps(rule)))
        return (
            sum(_COST_OF_COMMAND if is_emphatic(rule) else _COST_OF_RULE for rule in lost)
            + _COST_OF_ADVICE * (len(found) - len(rules))
            + _COST_OF_TITLED_TOKEN * self._titled_tokens(lines)
        )
