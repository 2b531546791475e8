"""Writes reports, and keeps any output from replacing what agents, or the gate, depend on."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.registry import AGENTS, settings_folders
from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.config import CONFIG_FILE, Config, load_config
from contextcap.documents import Library
from contextcap.documents.tokens.counter import TokenCounter
from contextcap.errors import ContextcapError, RunError, UnreadableFile, UsageError
from contextcap.gate.baseline import BASELINE_FILE
from contextcap.gate.surveys import known_names
from contextcap.mvtt.layout import find_workspaces
from contextcap.repo import Location, Repository, locate, paths
from contextcap.repo.facts import FactCache
from contextcap.repo.files import read_bounded
from contextcap.repo.location import locate_file
from contextcap.repo.paths import from_system, path_from_root, to_system
from contextcap.repo.tracking import Tracking
from contextcap.repo.writing import Change, read_before, resolve_inside, write_all

# Unrelated files open alike: a page as far as its title, XML's declaration, and frontmatter.
_PREAMBLE = r"(?is)\A<!doctype.*?<title>|\A<\?xml.*?>|\A---\r?\n.*?\n---"
_TRACKED = "is tracked by Git"
_HIDDEN = "lies under a hidden name, where tools keep their prompts and settings"


def write_report(path: str, data: bytes, plain_folder: str | None, inputs: Iterable[str]) -> None:
    """`path` is as the user wrote it, and may be anywhere. `inputs` are the command's own files."""
    if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device.
        _write_in_place(path, data)
        return
    if any(_is_same_file(name, path) for name in inputs):
        raise UsageError(f"the report would replace {path}, which is an input of this command")
    if os.path.isfile(path) and _is_transcript(path):
        raise UsageError(f"the report would replace the transcript {path}")
    refuse_context_file(path, plain_folder, path, data, is_report=True)
    # By the folder, since /dev/stdout may lead to a file here, which the shell holds open.
    folder, name = os.path.split(path)
    folder = os.path.realpath(folder or os.curdir)
    location = _location_of(os.path.join(folder, name), plain_folder)
    if location is None or location.path_of(folder) is None:
        _write_in_place(path, data)
        return
    real = resolve_inside(location, os.path.join(folder, name))
    write_all(location, {real: Change(read_before(location, real), data)})


def _is_transcript(path: str) -> bool:
    from contextcap.runs.readers import read_if_possible

    return read_if_possible(os.path.abspath(path), len, header_only=True) is not None


def _write_in_place(path: str, data: bytes) -> None:
    try:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from error


def refuse_context_file(
    file: str, plain_folder: str | None, shown_as: str, output: bytes, *, is_report: bool = False
) -> None:
    """Raises UsageError if writing `output` there would change what loads, or lose someone's text.

    Outside Git nothing marks a project's root, so only the name tells, unless the caller has
    a `plain_folder` that it treats as one.
    """
    real = os.path.realpath(file)
    location = _location_of(real, plain_folder)
    has_known_name = _has_known_name(os.path.abspath(file)) or _has_known_name(real)
    if has_known_name or (location and _is_used(real, location)):
        raise UsageError(
            f"{shown_as} is a context file, or a setting that decides what loads, and the output "
            "would take its place. Choose another name. No file was changed."
        )
    cause = _why_kept(real, location) if os.path.isfile(real) else None
    # A rewritten document opens as its input does, and so may any other prompt of that tool.
    recognisable = output if is_report or cause != _HIDDEN else b""
    if cause and not _is_earlier_output(real, recognisable):
        raise UsageError(
            f"{shown_as} {cause}, and the output would take its place. Choose another name, or "
            "delete the file first. No file was changed."
        )
    # A document may have been edited by hand since, and then only Git could bring that back.
    if (
        cause == _TRACKED
        and location
        and not is_report
        and _would_lose_edits(real, output, location)
    ):
        raise UsageError(
            f"{shown_as} has changes that are not staged, and the output would take its place. "
            "Stage or discard them first. No file was changed."
        )


def _would_lose_edits(real: str, output: bytes, location: Location) -> bool:
    path = to_system(path_from_root(location.root, real))
    is_changed = location.git and location.git.ask("diff", "--name-only", "--", path)
    return bool(is_changed) and read_bounded(real) != output


def _why_kept(real: str, location: Location | None) -> str | None:
    """What shows that someone wants the file. A place that Git ignores is scratch space."""
    path = path_from_root(location.root, real) if location else from_system(real)
    names = path.split("/")
    if not settings_folders().isdisjoint(names):
        return _HIDDEN
    if location is None:
        return None
    if any(name.startswith(".") for name in names) and not Tracking(location).is_private(path):
        return _HIDDEN
    if location.git and location.index().exists(path):
        return _TRACKED
    return None


def _is_earlier_output(file: str, output: bytes) -> bool:
    """Whether it opens with the same words as `output`, or has nothing to lose."""
    try:
        old = read_bounded(file)
    except UnreadableFile:
        return False
    if not old.strip(b"{}[] \r\n"):
        return True
    words = _opening_words(old)
    return bool(words) and words == _opening_words(output)


def _opening_words(data: bytes) -> list[str]:
    """The words of the first line that has any, without figures or a verdict after `·`."""
    text = re.sub(_PREAMBLE, "", data.decode("utf-8-sig", "replace"))
    line = re.search(r"[^\W\d_][^\n·]*", text)
    return re.findall(r"[^\W\d_]+", line[0]) if line else []


def _has_known_name(file: str) -> bool:
    names = [SKILL_FILE, BASELINE_FILE, SNAPSHOT_FILE, CONFIG_FILE]
    for agent in AGENTS.values():
        names += agent.own_files
        names += [settings.path for settings in agent.settings_files]
    return any(map(PurePosixPath(from_system(file)).match, names))


def _location_of(file: str, plain_folder: str | None) -> Location | None:
    """The project that holds a file, which need not exist."""
    try:
        location = locate_file(file)
    except ContextcapError:  # As inside .git, where only a new file can do no harm.
        if os.path.exists(file):
            raise
        return None
    if location.git is None:
        if plain_folder is None:
            return None
        location = locate(plain_folder)
    return location if location.path_of(os.path.realpath(file)) else None


def _is_used(real: str, location: Location) -> bool:
    path = path_from_root(location.root, real)
    return any(
        used == path or _is_same_file(location.on_disk(used), real)
        for used in _files_in_use(_view_with(location, path), os.path.exists(real))
    )


def _is_same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def _view_with(location: Location, path: str) -> Repository:
    """The work tree with a file at `path`, and the ignored files that may import it."""
    view = location.work_tree()
    added = {}
    for folder in paths.lineage(paths.parent(path)):
        for name in {name for agent in AGENTS.values() for name in agent.own_files}:
            file = paths.join(folder, name)
            if view.is_unlisted_on_disk(file) and (data := read_before(location, file)):
                added[file] = data
    if not view.exists(path):
        added[path] = b"Text.\n"
    return view.edited(added)


def _files_in_use(repository: Repository, with_workspaces: bool) -> Iterator[str]:
    """What any agent or the gate reads. The config is ignored: an excluded file still loads."""
    library = Library(repository, TokenCounter("chars"), FactCache())
    # What stops at a damaged file has still read it, and the files before it.
    with contextlib.suppress(ContextcapError):
        load_config(repository, library.cache, known_names())
    with contextlib.suppress(ContextcapError):
        for agent in Survey(library, Config(), also=AGENTS).agents:
            yield from (item.path for item in agent.every_item if item.is_text)
            for reference in agent.notes.references:
                if reference.outcome == "local":
                    yield reference.target
    yield from repository.paths_read()
    for workspace in find_workspaces(repository).values() if with_workspaces else ():
        yield from repository.walk(workspace)
