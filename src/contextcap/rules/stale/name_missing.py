"""The names in the code, dependencies, skills and subagents that were here, and are gone."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.frontmatter import parse_frontmatter
from contextcap.documents.markdown.named_paths import named_paths
from contextcap.documents.markdown.regions import PROSE, SHELL, SOURCE, UNREAD
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths
from contextcap.repo.code import as_utf_8, may_be_code, names_in
from contextcap.rules.rule import NOTE, PAST, Context, Finding, Fix, Rule
from contextcap.rules.stale.definitions import defines, has_own_definition, is_used, renamed_to
from contextcap.rules.stale.lines import HAS_BOTH_NAMES, Mention
from contextcap.rules.stale.moves import Step
from contextcap.rules.stale.past import InChange, InHistory, Past, Then, pasts
from contextcap.rules.stale.pins import MANIFESTS, NOT_DEPENDENCIES, Pin, every_pin, key_of, pins_of
from contextcap.rules.stale.places import Place, ending_in, once_per_file, places

DOCUMENTATION = """\
The context names a function, type, constant, flag, setting or environment variable. It was defined
here when the line was written, and now no code has it, comments aside, or the file that the line
names has lost it. Or it names a dependency, skill, command or subagent that is gone. The agent
searches for it, or writes a call that cannot work. The rule runs in a change and with `--history`.

Rewrite the line. If the definition kept its signature and its first line under a new name, or the
skill kept its text, `contextcap check --fix` writes the new name. Give it the same `--staged`,
`--base` or `--history`.

An ordinary word such as `run` is no name: it takes a capital, an underscore, a hyphen or
parentheses. In sample code only calls count, and outside instructions they are notes. A skill is
not gone if the commit that removed it also wrote its name, as when it comes from an installed pack
from then on, or if Git now ignores its folder. A published skill is checked only for other skills.
"""

# Not one that is part of a path or a pattern, or a shell's variable.
_WORD = lazy_pattern(
    r"(?<![\w/$-])(?<!\$\{)(?:--)?([A-Za-z_]\w*+(?:-\w++)*+)(?![/-]|\*(?!\*)|\.[a-z]{1,4}\b(?!\())",
    re.ASCII,
)
_PLACEHOLDER = lazy_pattern(r"(?<!\w)<[a-z_]+>")
_COMPOUND = lazy_pattern(r"[a-z0-9][A-Z]|[A-Za-z0-9]_")
_MAY_HOLD_NAME = lazy_pattern(r"[`_]|[a-z0-9][A-Z]|[a-z]-[a-z]")
_DEPENDENCY = lazy_pattern(r"(?<![\w/.-])@?[A-Za-z][\w/.-]+\w", re.ASCII)
_LOCK_FILE = lazy_pattern(r"[.-]lock\b|\.sum$")
_INVOKED = lazy_pattern(r"(?<![\w./~*>}-])[/$@]([a-z][a-z0-9-]*+)(?![\w/:]|\.\w)", re.ASCII)
_SKILL_NAME = lazy_pattern(r"[a-z][a-z0-9-]*")
_KIND_OF_SKILL = lazy_pattern(r"(?i)(?:skill|agent)")
_FILES_OF_SKILL = (
    f"skills/{{}}/{SKILL_FILE}",
    "agents/{}.md",
    "agents/{}.agent.md",
    "commands/{}.md",
)
_SHORTEST = 3
_MANY = 3


class Name(NamedTuple):
    text: str
    is_skill: bool
    line: int
    column: int
    is_bare: bool = False
    """Whether it stands in prose with neither backticks nor bold type."""

    @property
    def key(self) -> bytes:
        """As `names_in` takes it."""
        return self.text.replace("-", "_").encode()

    def mention(self, place: Place) -> Mention:
        return Mention(place, self.line, (self.column, self.column + len(self.text)))


class Gone(NamedTuple):
    path: str
    """The file that defined it."""
    step: Step
    new_name: str | None


Found = Iterator[tuple[Place, Name, Gone]]


def check(context: Context) -> Iterator[Finding]:
    findings = []
    for past in pasts(context):
        for search in (_skills, _code, _dependencies):
            findings += [_finding(*found) for found in search(context.survey, past)]
    yield from once_per_file(findings)


def names_in_code_style(survey: Survey) -> list[str]:
    """A commit that takes none of these out of any file has nothing to fear from this rule."""
    return sorted(key.decode() for key in _mentions(survey))


def _mentions(survey: Survey) -> dict[bytes, list[tuple[Place, Name]]]:
    mentions: dict[bytes, list[tuple[Place, Name]]] = {}
    for place in places(survey):
        for name in () if place.is_published else _names(place.document):
            if not (name.is_skill or (name.is_bare and place.is_linked)):
                mentions.setdefault(name.key, []).append((place, name))
    return mentions


def _finding(place: Place, name: Name, gone: Gone) -> Finding:
    text, mention = name.text, name.mention(place)
    source = f"({gone.path})" if name.is_skill else f"from {gone.path}"
    message = f"{gone.step.does('remove')} `{text}` {source}, and this line still names it"
    advice = "Rewrite or delete the line."
    fix = None
    if gone.new_name:
        message = f"{gone.step.does('rename')} `{text}` to `{gone.new_name}` ({gone.path})"
        advice = f"Write `{gone.new_name}`."
        start = place.document.offset_of(name.line, name.column)
        edits = [Edit(start, start + len(text), gone.new_name)]
        fix = Fix(f"Replace {text} with {gone.new_name}", {place.path: edits})
        if mention.stands_beside(gone.new_name):
            advice, fix = HAS_BOTH_NAMES, None
    severity = mention.severity_of_gone(gone.step.commit, may_be_chance=not name.is_skill)
    severity = NOTE if mention.is_in_sample else severity
    finding = mention.finding(severity, text, message, advice)
    # Names that one commit took from one line are mended in one edit.
    cause = f"{place.path}:{name.line}:names:{gone.step.commit}"
    fix = mention.safe_fix(fix, severity, gone.step.commit)
    return finding._replace(cause=cause, fix=fix, commit=gone.step.commit)


def _names(document: Document) -> list[Name]:
    return [Name._make(row) for row in document.derive("names", lambda: list(_find(document)))]


def _find(document: Document) -> Iterator[Name]:
    parts = document.regions
    for number, line in enumerate(document.lines, 1):
        kind, spans = parts.kinds[number], parts.spans_on(number)
        for invoked in _INVOKED.finditer(line) if kind == PROSE else ():
            yield Name(invoked[1], True, number, invoked.start(1) + 1)
        if kind == UNREAD or not _MAY_HOLD_NAME.search(line):
            continue
        in_spans: set[int] = set()
        for text, start in spans:
            in_spans.update(range(start, start + len(text)))
            beside = line[max(start - 8, 0) : start] + line[start + len(text) :][:12]
            if _SKILL_NAME.fullmatch(text) and ("-" in text or _KIND_OF_SKILL.search(beside)):
                yield Name(text, True, number, start + 1)
        for word in _WORD.finditer(line):
            is_in_span = word.start() in in_spans
            if len(word[1]) >= _SHORTEST and _is_name(word, kind, is_in_span):
                is_bare = kind == PROSE and not (is_in_span or line.endswith("**", 0, word.start()))
                yield Name(word[1], False, number, word.start(1) + 1, is_bare)


def _is_name(word: re.Match[str], kind: str, is_in_span: bool) -> bool:
    text, line = word[1], word.string
    is_call = line.startswith("(", word.end())
    if _PLACEHOLDER.search(line[max(word.start() - 2, 0) : word.end() + 1]):
        return False
    if is_in_span:
        return is_call or not (text.isalnum() and text.islower())
    if kind == SHELL and "-" in text:
        return "#" not in line[: word.start()]
    if "-" in text or not _COMPOUND.search(text):
        return False
    if kind == SOURCE:
        return is_call
    # In running text, such a word is more often a product's name.
    return kind != PROSE or is_call or not line[: word.start()].rstrip()[-1:].isalpha()


def _code(survey: Survey, past: Past) -> Found:
    mentions = _mentions(survey)
    # Start with the smaller search: a change has few files, and a history has more than today has.
    suspects = set(mentions)
    if isinstance(past, InChange) and suspects:
        suspects = _dropped_definitions(survey, past, suspects)
    unused = _unused(survey, suspects)
    yield from _moved(past, [one for key in sorted(suspects - unused) for one in mentions[key]])

    dated: list[tuple[Place, Name, Then, str | None]] = []
    for place, name in (mention for key in sorted(unused) for mention in mentions[key]):
        if written := past.when_written(place, name.line, name.text):
            dated.append((place, name, written, None))
            mention = name.mention(place)
            if isinstance(past, InHistory) and mention.is_entry and not mention.looks_back:
                first = past.when_first_named(written, name.text)
                dated.append((place, name, first, written.commit))
    if not dated:
        return
    homes = _by_name(past.changed_code({then.commit for _, _, then, _ in dated}), unused)

    @cache
    def left_by(step: Step) -> dict[bytes, list[str]]:
        code = filter(may_be_code, step.edited)
        return _by_name(((one, step.after.fresh().read_if_present(one)) for one in code), unused)

    samples = cache(_sample_code)
    for place, name, then, reworded_in in dated:
        every = (one for one in homes.get(name.key, ()) if defines(name.text, one, then.files))
        defining = list(islice(every, _MANY))
        if not defining:
            continue
        path = defining[0]
        # A definition that many files had was an example, and the sample quotes none of them.
        quotable = defining if len(defining) < _MANY else []
        code = b"\n".join(then.files.fresh().read_if_present(one) or b"" for one in quotable)
        if has_own_definition(samples(place), name.text, code):
            continue
        gone = _last_removal(name, path, past, left_by)
        # Whoever removes a name and rewords its line in one commit means the line to stay.
        if gone and (reworded_in is None or reworded_in != gone.step.commit):
            yield place, name, _with_new_name(name.text, gone, survey.repository)


def _moved(past: Past, mentions: list[tuple[Place, Name]]) -> Found:
    """The names that live on, but not in the file that their line gives for them."""
    files_by_line = cache(_files_by_line)
    for place, name in mentions:
        named = files_by_line(place).get(name.line, ())
        texts = (place.survey.repository.for_searching().read_if_present(path) for path in named)
        if not named or any(is_used(name.text, text) for text in texts):
            continue
        then = past.when_written(place, name.line, name.text)
        for path in named:
            holds = partial(defines, name.text, path, by_string=False)
            if then and holds(then.files) and (step := past.ending([path], holds)):
                yield place, name, Gone(path, step, None)


def _files_by_line(place: Place) -> dict[int, list[str]]:
    files = place.survey.repository
    by_line: dict[int, list[str]] = {}
    for named in named_paths(place.document):
        if named.has_extension and may_be_code(named.path):
            reading = place.find(named, files)
            found = [reading.path] if reading else ending_in("/".join(named.names), files)
            if len(found) == 1:
                by_line.setdefault(named.line, []).extend(found)
    return by_line


def _sample_code(place: Place) -> str:
    kinds = place.document.regions.kinds
    numbered = enumerate(place.document.lines, 1)
    return "\n".join(line for number, line in numbered if kinds[number] == SOURCE)


def _by_name(files: Iterable[tuple[str, bytes | None]], keys: set[bytes]) -> dict[bytes, list[str]]:
    """The files in which each name stands."""
    found: dict[bytes, set[str]] = {}
    for path, data in files:
        for key in names_in(data, keys):
            found.setdefault(key, set()).add(path)
    return {key: sorted(found[key]) for key in found}


def _dropped_definitions(survey: Survey, change: InChange, keys: set[bytes]) -> set[bytes]:
    dropped = set()
    for path, data in change.changed_code(()):
        if had := names_in(data, keys):
            files = survey.repository.for_searching()
            for key in had:
                is_kept = is_used(key.decode(), files.read_if_present(path))
                if not is_kept and defines(key.decode(), path, change.before):
                    dropped.add(key)
    return dropped


def _unused(
    survey: Survey, keys: set[bytes], spelt: Callable[[bytes], bytes] = bytes
) -> set[bytes]:
    """Those that no code has today. A module or a skill has its name from its file."""
    unused = set(keys)
    for path in survey.repository.listed_paths():
        if not unused:
            break
        data = path.encode(errors="replace")
        if may_be_code(path) and path not in survey.documents and not _LOCK_FILE.search(path):
            data += b"\n" + as_utf_8(survey.repository.for_searching().read_if_present(path) or b"")
        data = spelt(data)
        unused -= {key for key in names_in(data, unused) if is_used(key.decode(), data)}
    return unused


def _last_removal(
    name: Name, path: str, past: Past, left_by: Callable[[Step], dict[bytes, list[str]]]
) -> Gone | None:
    """A step that takes a definition out of one file may put it in another."""
    gone = None
    visited = set()
    pending = [path]
    while pending:
        path = pending.pop()
        visited.add(path)
        if step := past.ending([path], partial(defines, name.text, path)):
            gone = Gone(path, step, None)
            others = [one for one in left_by(step).get(name.key, ()) if one not in visited]
            pending = [one for one in others if defines(name.text, one, step.after)][:1]
    return gone


def _with_new_name(name: str, gone: Gone, now: Repository) -> Gone:
    step, path = gone.step, gone.path
    if new_path := path if step.after.is_file(path) else step.destination(path):
        old, new = step.before.read_if_present(path), step.after.read_if_present(new_path)
        new_name = renamed_to(name, old, new)
        if new_name and "-" not in name and defines(new_name, new_path, now):
            return gone._replace(new_name=new_name)
    return gone


def _dependencies(survey: Survey, past: Past) -> Found:
    """Instructions name these in plain words, so only an earlier manifest tells which count."""
    texts = [place for place in places(survey) if place.is_instructions]
    dropped: set[str] = set()
    for files in past.some_versions([place.path for place in texts], MANIFESTS):
        dropped |= every_pin(survey, files).keys() - every_pin(survey, survey.repository).keys()
    dropped -= NOT_DEPENDENCIES
    mentions = []
    for place in texts if dropped else ():
        for word in _DEPENDENCY.finditer(place.document.text):
            if key_of(word[0]) in dropped:
                name = Name(word[0], False, *place.document.position_of(word.start()))
                module = paths.basename(word[0]).lower().partition(".")[0].replace("-", "_")
                mentions.append((place, name, module.encode()))
    unused = _unused(survey, {in_code for *_, in_code in mentions}, bytes.lower)
    for place, name, in_code in mentions:
        then = in_code in unused and past.when_written(place, name.line, name.text)
        for pin in every_pin(survey, then.files).get(key_of(name.text), ())[:1] if then else ():
            # `pg_query.go` is a file, though it has the letters of the module `pg_query_go`.
            has_extension = "." in paths.basename(name.text).lower().removesuffix(".js")
            is_file = has_extension and "." not in paths.basename(pin.name)
            if not is_file and (step := past.ending([pin.path], partial(_has_pin, pin))):
                yield place, name, Gone(pin.path, step, None)


def _has_pin(pin: Pin, files: Repository) -> bool:
    pins = pins_of(files, pin.path)
    return pins is None or key_of(pin.name) in pins


def _skills(survey: Survey, past: Past) -> Found:
    current = {item.name for file in survey.files.values() for item in file.items.values()}
    found = []
    written_in: set[tuple[str, str | None]] = set()  # Each name with a commit; None is the change.
    for place in places(survey):
        for name in _names(place.document):
            if not name.is_skill or name.text in current:
                continue
            file_names = (name.text, f"{name.text}.md", f"{name.text}.agent.md")
            if not any(map(past.may_have_changed, file_names)):
                continue
            if _skill_files(name.text, survey.repository) or _means_a_package(place, name):
                continue
            then = past.when_written(place, name.line, name.text)
            written_in.add((name.text, then.commit if then else None))
            files = _skill_files(name.text, then.files) if then else []
            if any(map(survey.library.is_ignored, files)):  # Each checkout installs it now.
                continue
            if step := past.ending(files, partial(_skill_files, name.text)) if files else None:
                new_name = _new_skill(files[0], step, survey)
                found.append((place, name, Gone(files[0], step, new_name)))
    for place, name, gone in found:
        # Whoever removes a skill and writes its name in one step has it from somewhere else.
        if gone.new_name or (name.text, gone.step.commit) not in written_in:
            yield place, name, gone


def _means_a_package(place: Place, name: Name) -> bool:
    """A skill is often named after the library that it teaches."""
    line = place.document.line(name.line)
    is_invoked = line[name.column - 2] in "/$@"
    if is_invoked or _KIND_OF_SKILL.search(line):
        return False
    return key_of(name.text) in every_pin(place.survey, place.survey.repository)


def _skill_files(name: str, files: Repository) -> list[str]:
    """Those that define a skill, command or subagent. A subagent goes by its frontmatter."""
    found = [path for form in _FILES_OF_SKILL for path in ending_in(form.format(name), files)]
    return [path for path in found if _name_of(path, files) == name]


def _name_of(path: str, files: Repository) -> str:
    folder = paths.basename(paths.parent(path))
    if paths.basename(path) == SKILL_FILE:
        return folder
    stem = paths.basename(path).partition(".")[0]
    if folder != "agents" or path.endswith(".agent.md"):
        return stem
    text = (files.read_if_present(path) or b"").decode("utf-8-sig", "replace").replace("\r", "")
    return str(parse_frontmatter(text).fields.get("name", stem))


def _new_skill(path: str, step: Step, survey: Survey) -> str | None:
    new = path if step.after.is_file(path) else step.destination(path)
    if new is None or new not in survey.documents:
        return None
    name = _name_of(new, survey.repository)
    return name if _SKILL_NAME.fullmatch(name) and name != _name_of(path, step.before) else None


RULE = Rule(
    id="name-missing",
    summary="A name in the code, a dependency, a skill or a subagent is gone.",
    default="warning, in a change or with --history",
    documentation=DOCUMENTATION,
    check=check,
    judges=PAST,
)
