"""The versions that the context states, and that a manifest has left."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.documents.markdown.regions import PROSE, UNREAD
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths
from contextcap.rules.rule import NOTE, PAST, Context, Finding, Rule
from contextcap.rules.stale.lines import Mention
from contextcap.rules.stale.past import InHistory, Past, pasts
from contextcap.rules.stale.pins import (
    MANIFESTS,
    OWN_VERSION,
    RUNTIMES,
    Pin,
    every_pin,
    key_of,
    pins_of,
)
from contextcap.rules.stale.places import Place, once_per_file, places

DOCUMENTATION = """\
The context states the version of a runtime, a dependency or the project. A manifest had it when the
line was written, and has moved to another. The agent writes code for the wrong release. The rule
runs in a change and with `--history`. There, a later patch release is only a note, and so is a
library's version that was too old from the start. Outside instructions, a sample is always a note.

Write the present version, or leave the number to the manifest.

A version is compared at the precision that the line uses: "Go 1.24" is stale at 1.25, and
"React 19" is not at 19.2. "React 18+" stays true, but a runtime's "Go 1.24+" does not, since 1.24
no longer builds the project. The nearest manifests that have the name decide, or else all do, and
one that still has the version keeps the line true.

It reads the manifests of Go, Node, PHP, Python, Rust, Ruby, Swift, Elixir, Dart, Maven and Gradle,
.NET's Directory.Packages.props, pnpm's catalog, mise.toml, .tool-versions and files like .nvmrc.
"""

_STATED = lazy_pattern(
    r"(?<![\w.-])v?(\d{1,4}(?:\.\d+){0,2})(?![\w%-]|\.\d)(\+| or (?:later|newer|higher))?", re.ASCII
)
# Matched against the reversed text before a number, so that it starts at a known place.
_NAME_BEFORE = lazy_pattern(
    r"(?P<between>(?:[\s*`|:(@^~=>≥：]|(?i:noisrev))++)(?P<last>[\w./@-]++)(?: (?P<first>\w++))?",
    re.ASCII,
)
_OWN_LABEL = lazy_pattern(r"(?i)(?:^|[|(])[\s*>-]*(?:current )?version[\s*`:|]+$")
# Matched against a line with § for the number: "left Go §", "§+ has", and a remark in parentheses.
_IN_SENTENCE = lazy_pattern(
    r"(?:\b(?!with |and |[A-Z]\w* [A-Z]+ )[A-Za-z]+ |\()[^\s§]+ v?§|§\+?[ '](?!with |and |or )[a-z]"
)
_LONGEST_ENTRY = 300


class Stated(NamedTuple):
    names: list[str]
    """The keys of its last two words, and of its last one."""
    version: str
    is_minimum: bool
    line: int
    column: int


def check(context: Context) -> Iterator[Finding]:
    findings = []
    for past in pasts(context):
        if any(map(past.may_have_changed, MANIFESTS)):
            for place in places(context.survey):
                for stated in () if place.is_published else _stated(place.document):
                    findings.append(_judge(place, stated, past))
    yield from once_per_file(filter(None, findings))


def version_manifests(survey: Survey) -> list[str]:
    return [path for name in MANIFESTS for path in survey.repository.named(name)]


def _judge(place: Place, stated: Stated, past: Past) -> Finding | None:
    now = _pins(place, stated, place.survey.repository)
    if not now or _having(stated, now):
        return None
    if stated.is_minimum and key_of(now[0].name) not in RUNTIMES:
        return None
    then = past.when_written(place, stated.line, stated.version)
    if then is None:
        return None
    mention = Mention(place, stated.line, (stated.column, stated.column + len(stated.version)))
    old_files = {pin.path for pin in _having(stated, _pins(place, stated, then.files))}
    was_too_old = not old_files and isinstance(past, InHistory) and _is_older(stated, now)
    was_too_old = was_too_old and place.is_instructions and not mention.looks_back
    is_in_sentence = was_too_old and _is_in_sentence(mention)
    if is_in_sentence and stated.is_minimum:  # "Go 1.21+ has `slices`" only dates a feature.
        return None
    new = now[0] if was_too_old else next((pin for pin in now if pin.path in old_files), None)
    if new is None:
        return None

    def holds(files: Repository) -> bool:
        by_key = pins_of(files, new.path) or {}
        return any(_having(stated, by_key.get(name, [])) for name in stated.names)

    subject = f"{new.name} {stated.version}"
    if step := past.ending([new.path], holds):
        message = f"{step.does('replace')} {subject} in {new.path}, which now has {new.version}"
    elif was_too_old and not is_in_sentence:
        message = f"this line has {subject}, and {new.path} has {new.version}"
    else:
        return None
    present = ".".join(new.version.split(".")[: stated.version.count(".") + 1])
    advice = f"Write {present}, or leave the number to {new.path}."
    commit = step.commit if step else None
    is_patch = stated.version.split(".")[:2] == new.version.split(".")[:2]
    severity = mention.severity_of_gone(commit, may_be_chance=True)
    # A library has old versions that the project supports or came from, and a runtime has one.
    may_be_meant = is_in_sentence or (was_too_old and key_of(new.name) not in RUNTIMES)
    if may_be_meant or mention.is_in_sample or (is_patch and isinstance(past, InHistory)):
        severity = NOTE
    finding = mention.finding(severity, subject, message, advice)
    return finding._replace(commit=commit, cause=f"{place.path}:{stated.line}:{new.name}")


def _is_in_sentence(mention: Mention) -> bool:
    line, (start, end) = mention.place.document.line(mention.line), mention.columns
    around = f"{line[max(start - 80, 0) : start - 1]}§{line[end - 1 : end + 9]}"
    return len(line) > _LONGEST_ENTRY or _IN_SENTENCE.search(around) is not None


def _is_older(stated: Stated, pins: list[Pin]) -> bool:
    wanted = [int(part) for part in stated.version.split(".")]
    return all(wanted < [int(part) for part in pin.version.split(".")] for pin in pins)


def _having(stated: Stated, pins: list[Pin]) -> list[Pin]:
    """A pin that is less precise than the line, as `20` is for 20.11, does not contradict it."""
    wanted = stated.version.split(".")
    having = []
    for pin in pins:
        pairs = zip(wanted, pin.version.split("."), strict=False)
        if all(one == other for one, other in pairs):
            having.append(pin)
    return having


def _pins(place: Place, stated: Stated, files: Repository) -> list[Pin]:
    """In the nearest folder that has the name. A text at the root is about every package."""
    every = every_pin(place.survey, files)
    pins: list[Pin] = next((every[name] for name in stated.names if name in every), [])
    pins = [pin for pin in pins if pin.version]
    is_own = stated.names == [OWN_VERSION]
    if is_own and not place.is_instructions:  # A skill has a version of its own.
        return []
    for base in place.bases:
        near = [pin for pin in pins if paths.parent(pin.path) == base]
        if near and (base != paths.ROOT or is_own or key_of(near[0].name) in RUNTIMES):
            return near
    return [] if is_own else pins


def _stated(document: Document) -> list[Stated]:
    return [Stated._make(row) for row in document.derive("versions", lambda: list(_find(document)))]


def _find(document: Document) -> Iterator[Stated]:
    kinds = document.regions.kinds
    for number, line in enumerate(document.lines, 1):
        for stated in () if kinds[number] == UNREAD else _STATED.finditer(line):
            text = line[max(stated.start() - 100, 0) : stated.start()]
            version, column = stated[1], stated.start(1) + 1
            before = _NAME_BEFORE.match(text[::-1])
            if version.count(".") == 2 and kinds[number] == PROSE and _OWN_LABEL.search(text):
                yield Stated([OWN_VERSION], version, False, number, column)
            elif before and not before["last"].isdigit():
                last, first = before["last"][::-1], (before["first"] or "")[::-1]
                is_minimum = bool(stated[2] or set(">≥").intersection(before["between"]))
                yield Stated(
                    [key_of(first + last), key_of(last)], version, is_minimum, number, column
                )


RULE = Rule(
    id="version-stale",
    summary="The context states a version that a manifest had, and has left.",
    default="warning, in a change or with --history",
    documentation=DOCUMENTATION,
    check=check,
    judges=PAST,
)
