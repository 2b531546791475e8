"""Splits a request into the agent's own text and each file's, and counts the tokens of each part.

The agent's own text is known from a second request, made in an empty repository.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from contextcap.agents.launcher import Launcher, ListingForm
from contextcap.agents.measure.running import FirstRequest
from contextcap.agents.measure.safe_copy import SafeCopy
from contextcap.agents.measure.stand_in import PROSE, TOOL, Section
from contextcap.agents.model import NOMINAL_CHECKOUT, Load
from contextcap.results.measure import Part

SYSTEM_PROMPT, TOOLS, AMBIENT = "system-prompt", "tools", "ambient"
FILE, LISTING, FRAMING = "file", "listing", "framing"
OVERHEAD_KINDS = (SYSTEM_PROMPT, TOOLS)
REPOSITORY_KINDS = (FILE, LISTING, FRAMING)

_NAME = re.compile(r"(?m)^name:[ \t]*['\"]?(.*?)['\"]?\s*$")
_NAME_IN_SCRIPT = re.compile(r"\bname['\"]?\s*:\s*['\"`](.*?)['\"`]")
_LEADING_WORDS = 8
_LINES_TO_A_LABEL = 3


def total(parts: list[Part], *kinds: str) -> int:
    return sum(part.tokens for part in parts if part.kind in kinds)


def predicted_parts(load: Load) -> list[Part]:
    """Without MCP tools, since no server is started."""
    parts = []
    for item in load.startup:
        if item.kind == "mcp":
            continue
        kind = FILE
        if item.is_listing:
            kind = LISTING
        elif item.kind == FRAMING:
            kind = FRAMING
        parts.append(Part(kind=kind, name=item.path, tokens=item.tokens))
    return parts


def break_down(
    sent: FirstRequest,
    baseline: FirstRequest,
    launcher: Launcher,
    copy: SafeCopy,
    load: Load,
    count: Callable[[str], int],
) -> list[Part]:
    """The parts add up to the request. `load`, our prediction, only settles ties between files."""

    def tokens(sections: list[Section], *kinds: str) -> int:
        return sum(count(section.text) for section in sections if section.kind in kinds)

    added_to = _without_ambient(sent, launcher)
    # A tool that the repository's settings deny lowers the overhead, not the repository's total.
    offered = {_first_line(section) for section in added_to}
    own = _without_ambient(baseline, launcher)
    own = [section for section in own if section.kind != TOOL or _first_line(section) in offered]
    own = [_unless_replaced(section, added_to, launcher) for section in own]
    overhead = [
        Part(kind=SYSTEM_PROMPT, name="system prompt", tokens=tokens(own, PROSE)),
        Part(kind=TOOLS, name="built-in tools", tokens=tokens(own, TOOL)),
    ]
    found = []
    for kind, path, text in _repository_text(added_to, own, launcher, copy, load):
        found.append(Part(kind=kind, name=path, tokens=count(text)))

    # What wraps the files is whatever else the repository caused. It is negative where the agent
    # gave up text of its own to make room.
    net = tokens(added_to, PROSE, TOOL)
    framing = net - sum(part.tokens for part in overhead + found)
    ambient = tokens(sent.sections, PROSE, TOOL) - net
    rest = [
        Part(kind=FRAMING, name=load.directory, tokens=framing),
        Part(kind=AMBIENT, name=launcher.ambient_name, tokens=ambient),
    ]
    return overhead + found + [part for part in rest if part.tokens]


def _first_line(section: Section) -> str:
    return section.text.partition("\n")[0]


def _unless_replaced(own: Section, sent: list[Section], launcher: Launcher) -> Section:
    """Leaves the system prompt out of the overhead if the repository has replaced it."""
    prompt = re.search(launcher.own_prompt, own.text) if launcher.own_prompt else None
    if prompt is None or own.kind != PROSE or any(prompt[0] in one.text for one in sent):
        return own
    return own._replace(text=own.text.replace(prompt[0], ""))


def _without_ambient(sent: FirstRequest, launcher: Launcher) -> list[Section]:
    """Without the text that describes the checkout, such as its Git status or folder tree."""
    if launcher.ambient is None:
        return sent.sections
    return [one._replace(text=re.sub(launcher.ambient, "", one.text)) for one in sent.sections]


def _repository_text(
    sections: list[Section], own: list[Section], launcher: Launcher, copy: SafeCopy, load: Load
) -> list[tuple[str, str, str]]:
    """Each piece as its kind, its file and its text."""
    expected: dict[str, Counter[str]] = {kind: Counter() for kind in REPOSITORY_KINDS}
    for part in predicted_parts(load):
        expected[part.kind][part.name] += 1
    listed = _ListedFiles(copy, expected[LISTING])

    own_texts = [section.text for section in own]
    listings = []
    prose = []
    for section in sections:
        text = section.text
        for form in launcher.listings:
            entries = list(listed.entries(form, text, own_texts))
            for entry in entries:
                unwrapped = re.sub(form.wrapper, "", text[entry.start : entry.end])
                listings.append((LISTING, entry.path, unwrapped))
            for entry in reversed(entries):
                text = text[: entry.start] + text[entry.end :]
        if section.kind == PROSE:
            prose.append(text)
    files = quotations("\n".join(prose), "\n".join(own_texts), copy.texts, expected[FILE])
    return [(FILE, path, text) for path, text in files] + listings


class _Entry(NamedTuple):
    path: str
    start: int
    end: int


class _ListedFiles:
    """Finds the file behind each entry in a request's lists of skills, commands and subagents."""

    def __init__(self, copy: SafeCopy, expected: Collection[str]) -> None:
        """`expected` only decides between files that the request does not tell apart."""
        self._copy = copy
        self._expected = expected
        self._found: set[str] = set()
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(copy.texts):
            for name in self._names(path):
                self._by_name.setdefault(name, []).append(path)

    def entries(self, form: ListingForm, text: str, baseline: list[str]) -> Iterator[_Entry]:
        """`baseline` is the request from an empty repository, which has the built-in entries."""
        if not re.search(form.block, text):
            return
        built_in = {start["name"] for own in baseline for start, _ in _starts(form, own)}
        # A line of a description can look like an entry, so the name must be a known one.
        starts = []
        for start, block_end in _starts(form, text):
            if start["name"] in built_in or self._candidates(start["name"]):
                starts.append((start, block_end))
        beginnings = [start.start() for start, _ in starts] + [len(text)]
        for (start, block_end), following in zip(starts, beginnings[1:], strict=True):
            end = min(block_end, following)
            if form.ending and (closed := text.find(form.ending, start.end(), end)) >= 0:
                end = closed + len(form.ending)
            entry = text[start.start() : end]
            if start["name"] in built_in and any(entry.strip() in own for own in baseline):
                continue
            if path := self._file_behind(start["name"], entry, start["name"] in built_in):
                self._found.add(path)
                yield _Entry(path, start.start(), end)

    def _names(self, path: str) -> set[str]:
        aliases = self._copy.aliases(path)
        names = {*aliases, *self._copy.names.get(path, ())}
        for place in map(PurePosixPath, aliases):
            if place.name.lower() == "skill.md":
                names.add(place.parent.name)
            else:
                names.add(place.stem.removesuffix(".agent"))
        pattern = _NAME_IN_SCRIPT if path.endswith(".js") else _NAME
        if declared := pattern.search(self._copy.texts[path]):
            names.add(declared[1])
        return names - {""}

    def _candidates(self, name: str) -> list[str]:
        """A name may carry its folders or its plugin, as in `git:commit`."""
        return self._by_name.get(name) or self._by_name.get(re.split("[:/]", name)[-1], [])

    def _file_behind(self, name: str, entry: str, is_built_in: bool) -> str | None:
        if entry.startswith(r"\n"):  # In a JSON string. The agent adds lines of its own.
            entry = " ".join(entry.split(r"\n")[:3])
        words = re.findall(r"\w+", re.sub(r"</?\w+>", " ", entry).partition(name)[2])
        beginning = " ".join(words[:_LEADING_WORDS])

        def is_quoted(path: str) -> bool:
            return beginning in " ".join(re.findall(r"\w+", self._copy.texts[path]))

        def likelihood(path: str) -> tuple[bool, ...]:
            is_new = path not in self._found
            is_hidden = path.startswith(".") or "/." in path
            return (f"/{path}" in entry, is_quoted(path), is_new, path in self._expected, is_hidden)

        best = max(self._candidates(name), key=likelihood, default=None)
        if best is None or (is_built_in and best not in self._expected and not is_quoted(best)):
            return None
        return best


def _starts(form: ListingForm, text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each beginning of an entry, with the end of its list."""
    for block in re.finditer(form.block, text):
        for start in re.compile(form.entry).finditer(text, *block.span("entries")):
            yield start, block.end("entries")


def quotations(
    text: str, baseline: str, texts: Mapping[str, str], expected: Collection[str]
) -> list[tuple[str, str]]:
    """Each file in `text` with what was sent of it. `baseline` is the agent's own text.

    `expected` only settles what the request leaves open, such as which of two equal files it was.
    """
    pieces: list[str] = []  # Each line with the blank ones after it.
    for line in text.lstrip().splitlines(keepends=True):
        if _bare(line) or not pieces:
            pieces.append(line)
        else:
            pieces[-1] += line
    lines = list(map(_bare, pieces))
    own_lines = set(_content(baseline))
    search = _Search(lines, texts, expected)
    at = 0
    while at < len(lines):
        at += search.take_run(at, lines[at] in own_lines) or 1

    found = []
    for quotation in search.quotations:
        if not own_lines.issuperset(lines[at] for at in quotation.positions):
            found.append((quotation.path, "".join(pieces[at] for at in quotation.positions)))
    return found


@dataclass
class _Quotation:
    """One copy of a file in the request."""

    path: str
    next_line: int = 0
    """The index of the line to expect next, among the file's lines that are not blank."""
    positions: list[int] = field(default_factory=list)
    """The indexes of its lines, among the request's lines that are not blank."""


class _Search:
    """Finds files in a request by their lines.

    An agent drops frontmatter and comments, cuts a file short, and puts imports in the middle of
    it. So a file is found as runs of lines, and a run that starts over is a second copy.
    """

    def __init__(self, lines: list[str], texts: Mapping[str, str], expected: Collection[str]):
        self._lines = lines
        self._expected = Counter(expected)
        self._files = {path: _content(text) for path, text in sorted(texts.items())}
        self._places: dict[str, list[tuple[str, int]]] = {line: [] for line in lines}
        for path, content in self._files.items():
            for number, line in enumerate(content):
                if line in self._places:
                    self._places[line].append((path, number))
        self.quotations: list[_Quotation] = []
        self._open: dict[str, _Quotation] = {}

    def take_run(self, at: int, is_own_text: bool) -> int:
        """Gives the lines from `at` on to the likeliest file, and returns how many there were."""
        runs = []
        for path, number in self._places[self._lines[at]]:
            length = self._run_length(at, path, number)
            goes_on = self._continues(path, number) and (not is_own_text or self._follows(path, at))
            if goes_on or self._can_begin(at, path, number, length, is_own_text):
                runs.append((length, path, number))
        if not runs:
            return self._take_cut_line(at)
        length, path, number = max(runs, key=lambda run: self._likelihood(at, *run))
        if not self._continues(path, number):
            self._open[path] = _Quotation(path)
            self._expected[path] -= 1
            self.quotations.append(self._open[path])
        self._extend(self._open[path], at, number, length)
        return length

    def _run_length(self, at: int, path: str, number: int) -> int:
        content = self._files[path]
        most = min(len(content) - number, len(self._lines) - at)
        length = 0
        while length < most and content[number + length] == self._lines[at + length]:
            length += 1
        return length

    def _continues(self, path: str, number: int) -> bool:
        return path in self._open and number >= self._open[path].next_line

    def _follows(self, path: str, at: int) -> bool:
        return self._open[path].positions[-1] == at - 1

    def _can_begin(self, at: int, path: str, number: int, length: int, is_own_text: bool) -> bool:
        """Whether a run starts a copy of the file. A few lines from its middle are coincidence."""
        if is_own_text and length == 1:
            return False
        if self._expected[path] > 0 or self._is_labelled(at, path):
            return True
        content = self._files[path]
        return number in (0, _body_start(content)) or 2 * length > len(content)

    def _is_labelled(self, at: int, path: str) -> bool:
        above = self._lines[max(at - _LINES_TO_A_LABEL, 0) : at]
        return any(f"{NOMINAL_CHECKOUT}/{path}" in line for line in above)

    def _likelihood(self, at: int, length: int, path: str, number: int) -> tuple[int, ...]:
        continues = self._continues(path, number)
        is_labelled = self._is_labelled(at, path)
        return (length, is_labelled, continues, self._expected[path] > 0, -number)

    def _extend(self, quotation: _Quotation, at: int, number: int, length: int) -> None:
        first = at
        if quotation.positions and quotation is self._latest():
            # Lines that the agent altered, as by taking a comment out, are still the file's.
            altered = at - quotation.positions[-1] - 1
            if altered <= number - quotation.next_line:
                first -= altered
        quotation.positions += range(first, at + length)
        quotation.next_line = number + length

    def _latest(self) -> _Quotation:
        return max(self._open.values(), key=lambda quotation: quotation.positions[-1:])

    def _take_cut_line(self, at: int) -> int:
        if not self._open:
            return 0
        latest = self._latest()
        rest = self._files[latest.path][latest.next_line :]
        kept = self._lines[at].rstrip("\ufffd")  # A limit in bytes can split a character.
        if not (rest and self._follows(latest.path, at) and rest[0].startswith(kept)):
            return 0
        self._extend(latest, at, latest.next_line, 1)
        return 1


def _bare(line: str) -> str:
    return line.replace("\ufeff", "").strip()


def _content(text: str) -> list[str]:
    return list(filter(None, map(_bare, text.splitlines())))


def _body_start(content: list[str]) -> int:
    if content[0] == "---" and "---" in content[1:]:
        return content.index("---", 1) + 1
    return 0
