"""The knowledge that a workspace's registry names: its entries, their files, and their flaws."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from contextcap.documents.data import MalformedData
from contextcap.mvtt import layout
from contextcap.mvtt.model import (
    EVERY_PROJECT,
    PER_SKILL,
    SHARED,
    Fault,
    Fields,
    File,
    Group,
    Remark,
)
from contextcap.mvtt.reader import LEADS_OUTSIDE, Node, Reader
from contextcap.repo import paths

Place = tuple[str, int]


class Entry(NamedTuple):
    skill: str | None
    """None for shared knowledge."""
    scope: str
    id: str
    source: str
    files: list[Node]
    uses_manifest: bool
    line: int
    key: str
    """Where the registry lists it, such as `skills.mvt-fix.knowledge._all`."""


class Registry(NamedTuple):
    skills: list[str]
    entries: list[Entry]


class Binding(NamedTuple):
    """A file that an entry loads, with the entry's skill and project."""

    skill: str | None
    scope: str
    file: File


_IMPLIED_CORE = Entry(
    skill=None,
    scope=EVERY_PROJECT,
    id="core",
    source=layout.CORE,
    files=[],
    uses_manifest=True,
    line=1,
    key="knowledge",
)


def read_registry(reader: Reader, projects: Collection[str], is_v1: bool) -> Registry:
    """In any of its shapes since MVTT 2.0. Empty, with a fault, where it cannot be used."""
    if is_v1:
        return _refuse_v1(reader)
    path = reader.path(layout.REGISTRY)
    try:
        top = reader.mapping(path, unique_keys=True)
        if _has_v1_shape(top):
            return _refuse_v1(reader)
        return _registry(top, projects)
    except MalformedData as error:
        state = "malformed" if reader.repository.exists(path) else "missing"
        message = f"the MVTT registry is {state}: {error}"
        advice = "Repair it, or restore it from Git: without it the workspace cannot be measured."
        reader.faults.append(Fault(path, error.line, message, advice))
        return Registry([], [])


def _refuse_v1(reader: Reader) -> Registry:
    path = reader.path(layout.REGISTRY)
    message = f"{reader.root} is an MVTT 1.x workspace, a format that contextcap cannot measure"
    reader.faults.append(Fault(path, 1, message, "Upgrade it to MVTT 2.0 or later.", "1.x"))
    return Registry([], [])


def _has_v1_shape(top: Node) -> bool:
    if (top.has("agents") or top.has("commands")) and not top.has("skills"):
        return True
    values = top.get("knowledge").pairs
    return any(node.has("path") for scope, node in values.items() if scope != EVERY_PROJECT)


def _registry(top: Node, projects: Collection[str]) -> Registry:
    if top.value is None:
        raise MalformedData("it is empty")
    entries = list(_entries(top.get("knowledge"), None, "knowledge", projects))
    skills = top.get("skills").expect(dict, "`skills`").pairs
    for name, skill in skills.items():
        knowledge = skill.expect(dict, f"`skills.{name}`").get("knowledge")
        entries += _entries(knowledge, name, f"skills.{name}.knowledge", projects)
    return Registry(list(skills), entries)


def _entries(
    knowledge: Node, skill: str | None, key: str, projects: Collection[str]
) -> Iterator[Entry]:
    """`knowledge` is one list for every project, or a list for each project by name."""
    if knowledge.items:
        yield from (_entry(item, skill, EVERY_PROJECT, key) for item in knowledge.items)
        return
    for name, node in knowledge.expect(dict, f"`{key}`").pairs.items():
        scope = name
        if name == "shared" and name not in projects:
            scope = EVERY_PROJECT
        for item in node.expect(list, f"`{key}.{name}`").items:
            yield _entry(item, skill, scope, f"{key}.{name}")


def _entry(node: Node, skill: str | None, scope: str, key: str) -> Entry:
    node.expect(dict, f"an entry of `{key}`")
    files = node.get("files").expect(list, f"`files` in `{key}`").items
    source = node.get("source")
    if not source.value:
        source = node.get("path")
    source.expect(str, f"`source` in `{key}`")
    for name in files:
        name.expect(str, f"a name under `files` in `{key}`")
    return Entry(
        skill=skill,
        scope=scope,
        id=node.get("id").text,
        source=source.text,
        files=[name for name in files if name.value],
        uses_manifest=node.get("files_from_manifest").is_true,
        line=node.line,
        key=key,
    )


class Knowledge:
    """Follows the entries to the files that they load."""

    def __init__(self, reader: Reader, entries: list[Entry]) -> None:
        self._reader = reader
        self._repository = reader.repository
        self._registry = reader.path(layout.REGISTRY)
        self._core = self._repository.resolve(reader.path(layout.CORE)).path
        self._manifests: dict[str, list[Node] | None] = {}
        self.named: set[str] = set()
        """The real path of everything that an entry names, whether or not it loads."""
        self.dynamic_prefixes: list[str] = []
        """The fixed start of each source that is completed when a skill runs."""
        self._missing: dict[tuple[str, str], dict[str, Place]] = {}
        """By kind of remark and path, the entries that name it and where they do."""
        self.bindings: list[Binding] = []
        self.files_of_id: dict[str, list[File]] = {}
        for entry in entries:
            self._bind(entry)
        if self._core not in self._manifests and not reader.faults:
            self._bind_core_without_entry()

    @property
    def missing(self) -> Iterator[Remark]:
        """One for each path, however many entries name it."""
        for (kind, path), places in self._missing.items():
            yield Remark(kind, path, {"entries": list(places), "tokens": 0}, min(places.values()))

    def _bind(self, entry: Entry) -> None:
        category = SHARED if entry.skill is None else PER_SKILL
        for path in self._loaded_paths(entry):
            if file := self._reader.measure(path, category):
                self.bindings.append(Binding(entry.skill, entry.scope, file))
                self.files_of_id.setdefault(entry.id, []).append(file)

    def _bind_core_without_entry(self) -> None:
        """With no entry and no usable manifest, the user's files in core count all the same."""
        found = self._reader.search(self._core)
        is_used = any(not layout.belongs_to_mvtt(self._reader.root, path) for path in found)
        if is_used and self._manifest(self._core) is None:
            self._bind(_IMPLIED_CORE)

    def _loaded_paths(self, entry: Entry) -> Iterator[str]:
        place = (self._registry, entry.line)
        folder = self._source_folder(entry, place)
        if folder is None:
            return
        is_core = folder == self._core and (entry.uses_manifest or entry.id == "core")
        items: list[Node] | None = []
        if entry.uses_manifest or is_core:
            items = self._manifest(folder)

        manifest = paths.join(folder, layout.MANIFEST_NAME)
        if items is None and is_core:
            yield from self._all_of_core()
        elif items is None and not self._repository.exists(manifest):
            self._record_missing("missing-file", manifest, entry, place)
        elif not entry.files and not entry.uses_manifest:
            kind = "no-files" if self._repository.exists(folder) else "missing-file"
            self._record_missing(kind, folder, entry, place)
        yield from self._listed_paths(entry, folder, items or [], is_core)

    def _listed_paths(
        self, entry: Entry, folder: str, items: list[Node], is_core: bool
    ) -> Iterator[str]:
        """What the entry and its manifest's `items` list. In core, only the user's files count."""
        listed = [(name.text, (self._registry, name.line)) for name in entry.files]
        if entry.uses_manifest:
            listed += self._auto_loaded(folder, items)
        users_items = [item for item in items if item.get("origin").text == "user"]
        users_names = {item.get("path").text for item in users_items}
        for name, place in listed:
            path = self._real_path(folder, name, entry, place)
            if path is None or layout.belongs_to_mvtt(self._reader.root, path):
                continue
            self.named.add(path)
            is_users = name in users_names or name.removeprefix("./").startswith("user/")
            if is_core and not is_users:
                continue
            if self._is_there(path, entry, place):
                yield path

    def _source_folder(self, entry: Entry, place: Place) -> str | None:
        if not entry.source:
            self._record_missing("no-source", self._reader.path(layout.KNOWLEDGE), entry, place)
            return None
        folder = self._real_path(self._reader.root, entry.source, entry, place)
        if folder and "{" in entry.source and not self._repository.is_folder(folder):
            self.dynamic_prefixes.append(folder.partition("{")[0])
            self._reader.note("dynamic", folder)
            return None
        return folder

    def _real_path(self, folder: str, written: str, entry: Entry, place: Place) -> str | None:
        """The real path, or None with a fault where it is outside the repository."""
        path = paths.follow(folder, written)
        if path is None or written.startswith(("~/", "~\\")):
            self._refuse_outside(written, entry, place)
            return None
        resolved = self._repository.resolve(path)
        if resolved.kind == "outside":
            self._reader.refuse(resolved.link or path, LEADS_OUTSIDE)
            return None
        return resolved.path

    def _refuse_outside(self, written: str, entry: Entry, place: Place) -> None:
        what = "source" if written == entry.source else "file"
        message = f"the {what} `{written}` of an entry in `{entry.key}` is outside the repository"
        advice = "Move that knowledge into the repository, or remove the entry."
        self._reader.faults.append(Fault(*place, message, advice, f"{entry.key} {written}"))

    def _manifest(self, folder: str) -> list[Node] | None:
        """Its items, or None where it is missing or damaged."""
        if folder not in self._manifests:
            self._manifests[folder] = self._read_manifest(folder)
        return self._manifests[folder]

    def _read_manifest(self, folder: str) -> list[Node] | None:
        path = paths.join(folder, layout.MANIFEST_NAME)
        try:
            files = self._reader.mapping(path).get("files")
            items = files.expect(list, "`files`").items
            return [item.expect(dict, "an item of `files`") for item in items]
        except MalformedData as error:
            if folder == self._core:
                self._reader.warn("core-overcounted", path, error.line, problem=str(error))
            elif self._repository.exists(path):
                message = f"a knowledge manifest is malformed: {error}"
                advice = "Repair it: without it the entry's files cannot be measured."
                self._reader.faults.append(Fault(path, error.line, message, advice))
            return None

    def _auto_loaded(self, folder: str, items: list[Node]) -> Iterator[tuple[str, Place]]:
        for item in items:
            name = item.get("path").text
            if not name:
                continue
            if item.get("auto_load").is_true:
                yield name, (paths.join(folder, layout.MANIFEST_NAME), item.line)
            elif path := paths.follow(folder, name):
                self.named.add(self._repository.resolve(path).path)
                if not item.has("auto_load"):
                    self._reader.note("no-auto-load", path)

    def _all_of_core(self) -> Iterator[str]:
        for path in self._reader.search(self._core):
            self.named.add(self._repository.resolve(path).path)
            if paths.basename(path) != layout.MANIFEST_NAME:
                yield path

    def _is_there(self, path: str, entry: Entry, place: Place) -> bool:
        if not self._repository.is_file(path):
            kind = "not-a-file" if self._repository.exists(path) else "missing-file"
            self._record_missing(kind, path, entry, place)
            return False
        document = self._reader.library.find(path)
        if document and not document.text.strip():
            self._record_missing("empty-file", path, entry, place)
        return True

    def _record_missing(self, kind: str, path: str, entry: Entry, place: Place) -> None:
        state = self._repository.resolve(path).kind
        is_absent = state == "missing" and kind != "no-source"
        if state == "submodule" or (is_absent and self._repository.is_ignored(path)):
            self._reader.note("local", path)
            return
        generated = self._repository.resolve(self._reader.path(layout.PROJECT_CONTEXT)).path
        if path == generated and kind in ("missing-file", "empty-file"):
            kind = "context-missing"
        name = entry.key
        if entry.id:
            name += f" ({entry.id})"
        places = self._missing.setdefault((kind, path), {})
        places.setdefault(name, place)


def find_flaws(reader: Reader, knowledge: Knowledge, entries: list[Entry]) -> list[Remark]:
    """Knowledge that is missing, that nothing loads, or that is there twice."""
    flaws = list(knowledge.missing)
    # Where an entry could not be followed, any file might be one that it names.
    if not reader.faults:
        flaws.extend(_unused_files(reader, knowledge))
    flaws.extend(_identical_files(reader, knowledge))
    flaws.extend(_repeated_ids(reader, knowledge, entries))
    return flaws


def _unused_files(reader: Reader, knowledge: Knowledge) -> Iterator[Remark]:
    seen = set(knowledge.named)
    seen.add(reader.repository.resolve(reader.path(layout.PROJECT_CONTEXT)).path)
    maybe_loaded = tuple(knowledge.dynamic_prefixes)
    for path in sorted(reader.search(reader.path(layout.KNOWLEDGE))):
        real = reader.repository.resolve(path)
        if not real.is_file or real.path in seen or path.startswith(maybe_loaded):
            continue
        if _needs_no_entry(reader, path):
            continue
        seen.add(real.path)
        document = reader.library.find(path)
        tokens = reader.library.count(document.text) if document else 0
        yield Remark("unused-file", path, {"tokens": tokens})


def _needs_no_entry(reader: Reader, path: str) -> bool:
    *folders, name = path.removeprefix(reader.root).split("/")
    is_generated = paths.is_within(path, reader.path(layout.GENERATED))
    return (
        name == layout.MANIFEST_NAME
        or layout.ARCHIVE_NAME in folders
        or (is_generated and name == paths.basename(layout.PROJECT_CONTEXT))
        or layout.belongs_to_mvtt(reader.root, path)
    )


def _identical_files(reader: Reader, knowledge: Knowledge) -> Iterator[Remark]:
    """Compares decoded text, so that a checkout's line endings change nothing."""
    loaded = {binding.file for binding in knowledge.bindings}
    by_text: dict[str, list[File]] = {}
    for file in sorted(loaded):
        text = reader.library.open(file.path).text
        if text.strip() and not layout.belongs_to_mvtt(reader.root, file.path):
            by_text.setdefault(text, []).append(file)
    for first, *copies in by_text.values():
        if copies:
            others = [copy.path for copy in copies]
            fields: Fields = {"tokens": first.tokens, "others": others}
            yield Remark("duplicate-content", first.path, fields)


def _repeated_ids(reader: Reader, knowledge: Knowledge, entries: list[Entry]) -> Iterator[Remark]:
    lines_by_id: dict[str, dict[str, int]] = {}
    for entry in entries:
        if entry.id and entry.skill is not None:
            line_of_skill = lines_by_id.setdefault(entry.id, {})
            line_of_skill.setdefault(entry.skill, entry.line)
    for entry_id, line_of_skill in lines_by_id.items():
        if len(line_of_skill) < 2:
            continue
        files = knowledge.files_of_id.get(entry_id, [])
        group = Group.of(f for f in files if not layout.belongs_to_mvtt(reader.root, f.path))
        path = reader.path(layout.KNOWLEDGE)
        if group.files:
            path = group.files[0].path
        fields: Fields = {"id": entry_id, "skills": list(line_of_skill), "tokens": group.tokens}
        last_entry = (reader.path(layout.REGISTRY), max(line_of_skill.values()))
        yield Remark("duplicate-id", path, fields, last_entry)
