"""Whether a text belongs in a skill, in passive context, or partly in each."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.markdown.sections import Section
from contextcap.markdown.tree import Structure
from contextcap.prose import signals, statements
from contextcap.shrink.classification.evidence import (
    ACTION_VERBS,
    ALWAYS_NEEDED,
    ON_DEMAND,
    REFERENCE,
    SAMPLES,
    STEPS,
    TOOL_CALLS,
    USER_TRIGGERS,
    WORDS,
    Evidence,
    evidence_by_section,
)
from contextcap.wording import counted, shortened

SKILL, PASSIVE, HYBRID = "Skill", "PassiveContext", "Hybrid"


class Signal(NamedTuple):
    weight: float
    """Above zero it points to a skill."""
    full_density: float
    """From this many in 100 words it has its whole weight."""
    reason: str


_SIGNALS = {
    STEPS: Signal(1.0, 100, "numbered steps make up {share:.0%} of the text"),
    ACTION_VERBS: Signal(0.8, 3.5, "{density:.1f} orders to act per 100 words"),
    TOOL_CALLS: Signal(0.7, 4, "{density:.1f} tool calls per 100 words"),
    USER_TRIGGERS: Signal(0.8, 0.8, "{density:.1f} user triggers per 100 words"),
    REFERENCE: Signal(-0.4, 100, "reference content makes up {share:.0%} of the text"),
    # Skills hold code samples more often than instruction files do, so they say little.
    SAMPLES: Signal(-0.15, 100, "code samples make up {share:.0%} of the text"),
    ALWAYS_NEEDED: Signal(-0.6, 8, "{density:.1f} rules and project facts per 100 words"),
}
_ON_DEMAND = Signal(0.4, 0.04, "the text presents itself as something to use on demand")
"""It speaks for every section, but is too weak to turn a table into an action."""
_PLAIN_TEXT_LEAN = -0.1
"""A text that asks for nothing is knowledge."""
_CLEAR_LEAN = 0.45
_HYBRID_SHARE = 0.28
_PATH = re.compile(r"[\w./-]+")


class Placement(NamedTuple):
    section: Section
    label: str
    words: int
    lean: float
    """From -1 for passive context to 1 for a skill."""

    @property
    def place(self) -> str:
        return SKILL if self.lean > 0 else PASSIVE


class Verdict(NamedTuple):
    classification: str
    confidence: int
    reasons: list[str]
    evidence: Evidence
    placements: list[Placement]
    scripts: list[str]
    """Those that the skill's sections name."""


def classify(structure: Structure) -> Verdict:
    judged = list(evidence_by_section(structure))
    total: Evidence = Counter()
    for _, evidence in judged:
        total.update(evidence)
    if total[ON_DEMAND] and not signals.has_actions(structure):
        total[ON_DEMAND] = 0  # Knowledge is no action, whatever it calls itself.
    words = total[WORDS] or 1
    on_demand = _pull(_ON_DEMAND, total[ON_DEMAND], words)
    placements = [
        Placement(section, _label(section, structure), evidence[WORDS], _lean(evidence, on_demand))
        for section, evidence in judged
    ]
    lean = sum(p.lean * p.words for p in placements) / words
    acting = sum(p.words for p in placements if p.lean >= _CLEAR_LEAN) / words
    knowing = sum(p.words for p in placements if p.lean <= -_CLEAR_LEAN) / words
    if min(acting, knowing) >= _HYBRID_SHARE:
        classification = HYBRID
        confidence = 50 + 20 * (min(acting, knowing) - _HYBRID_SHARE) / (0.5 - _HYBRID_SHARE)
        summary = f"{acting:.0%} of the text is clearly action and {knowing:.0%} clearly knowledge"
    else:
        classification = SKILL if lean > 0 else PASSIVE
        confidence = 70 + 20 * min(abs(lean) / 0.6, 1)
        summary = _summary(classification, placements, words)
    reasons = [summary, *_reasons(total, classification)]
    scripts = list(dict.fromkeys(_scripts(placements, structure)))
    return Verdict(classification, round(confidence), reasons, total, placements, scripts)


def _pull(signal: Signal, count: int, words: int) -> float:
    return signal.weight * min(100 * count / words / signal.full_density, 1)


def _lean(evidence: Evidence, on_demand: float) -> float:
    pulls = {n: _pull(signal, evidence[n], evidence[WORDS]) for n, signal in _SIGNALS.items()}
    # A skill's reference material serves the skill, but standing rules are needed without it too.
    on_demand *= 1 - pulls[ALWAYS_NEEDED] / _SIGNALS[ALWAYS_NEEDED].weight
    return max(-1.0, min(_PLAIN_TEXT_LEAN + sum(pulls.values()) + on_demand, 1.0))


def _summary(classification: str, placements: list[Placement], words: int) -> str:
    if not placements:
        return "there is no text below the headings"
    agreeing = [placement for placement in placements if placement.place == classification]
    share = sum(placement.words for placement in agreeing) / words
    kind = "action" if classification == SKILL else "knowledge"
    return (
        f"{kind} prevails in {len(agreeing):,} of {counted(len(placements), 'section')}, "
        f"or {share:.0%} of the text"
    )


def _reasons(total: Evidence, classification: str) -> Iterator[str]:
    """The signals that support the verdict, the strongest first."""
    known = _SIGNALS | {ON_DEMAND: _ON_DEMAND}
    pulls = {n: _pull(signal, total[n], total[WORDS]) for n, signal in known.items() if total[n]}
    for name in sorted(pulls, key=lambda name: -abs(pulls[name])):
        is_supporting = classification in (HYBRID, SKILL if pulls[name] > 0 else PASSIVE)
        if is_supporting and abs(pulls[name]) >= 0.02:
            share = total[name] / total[WORDS]
            yield known[name].reason.format(share=share, density=100 * share)


def _label(section: Section, structure: Structure) -> str:
    if section.title:
        return section.title
    opening = structure.source(section.blocks[0]).partition("\n")[0].strip()
    return f'The text that starts "{shortened(opening, 50)}"'


def _scripts(placements: list[Placement], structure: Structure) -> Iterator[str]:
    for placement in placements:
        for block in placement.section.blocks if placement.place == SKILL else ():
            for word in _PATH.findall(statements.own_text(block, structure)):
                if statements.is_script(path := word.rstrip(".")) and not path.startswith("/"):
                    yield path
