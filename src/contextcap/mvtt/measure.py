"""From a workspace's files to its measurements."""

import re
from collections.abc import Callable, Iterable

from contextcap.config import Budget
from contextcap.documents import Library
from contextcap.documents.data import MalformedData, parse_json, setting
from contextcap.errors import UnreadableFile
from contextcap.mvtt import layout, model
from contextcap.mvtt.knowledge import Binding, Knowledge, find_flaws, read_registry
from contextcap.mvtt.model import (
    DEFAULT_THRESHOLDS,
    EVERY_PROJECT,
    SETTING,
    Change,
    File,
    Group,
    Preferences,
    Project,
    Remark,
    Workspace,
)
from contextcap.mvtt.reader import Node, Reader
from contextcap.repo import paths

_OLDEST_SUPPORTED = (2, 0)
_FIRST_WITHOUT_ARTIFACTS = (3, 2)
_RELEASE = r"v?(?P<major>[0-9]{1,6})(?:\.(?P<minor>[0-9]{1,6}))?"
_LEVELS = ("healthy", "borderline")
# 12000, 12,000 or 12_000.
_WHOLE_NUMBER = r"[0-9]{1,15}|[0-9]{1,3}(?:[_,][0-9]{3}){1,4}"


def measure(
    library: Library, root: str, is_excluded: Callable[[str], bool] = lambda path: False
) -> Workspace:
    """Counts with the library's tokenizer. With faults, the figures are lower bounds."""
    reader = Reader(library, root, is_excluded)
    preferences = _read_preferences(reader)
    reader.thresholds = preferences.thresholds
    version = _read_version(reader)
    release = _release_of(version)
    project_names = _read_project_names(reader)
    session = reader.optional_mapping(reader.path(layout.SESSION))
    registry = read_registry(reader, project_names, is_v1=release < _OLDEST_SUPPORTED)

    categories = {
        model.INDEX: _fixed_file(reader, layout.INDEX, model.INDEX),
        model.SEMANTIC: _fixed_file(reader, layout.PROJECT_CONTEXT, model.SEMANTIC),
    }
    knowledge = Knowledge(reader, registry.entries)
    bindings = knowledge.bindings
    categories[model.SHARED] = _shared_files(bindings)
    categories[model.PER_SKILL] = _per_skill_files(bindings)
    changes: list[Change] = []
    if release >= _FIRST_WITHOUT_ARTIFACTS:
        reader.note("artifacts-left-out", reader.path(layout.ARTIFACTS), version=version or "")
    else:
        artifacts, changes = _read_artifacts(reader, session)
        if artifacts.files:
            categories[model.ARTIFACTS] = artifacts

    everything = _merge_categories(reader, categories.values())
    _note_unknown_projects(reader, bindings, project_names)
    _note_other_root(reader, paths.parent(root))
    flaws = find_flaws(reader, knowledge, registry.entries)
    return Workspace(
        root=reader.root,
        tokenizer=library.count.tokenizer,
        version=version,
        preferences=preferences,
        categories=categories,
        everything=everything,
        skills=_files_by_skill(registry.skills, bindings),
        projects=[_project(name, bindings) for name in project_names if name],
        common=_project(EVERY_PROJECT, bindings),
        changes=changes,
        runs=_read_runs(session),
        flaws=flaws,
        warnings=reader.warnings,
        notes=_distinct(reader.notes),
        faults=list(dict.fromkeys(reader.faults)),
    )


def _read_preferences(reader: Reader) -> Preferences:
    config = reader.optional_mapping(reader.path(layout.CONFIG))
    preferences = config.get("preferences")
    thresholds = dict(reader.thresholds)
    written = _settings(reader, preferences.get("context_thresholds"), SETTING, *DEFAULT_THRESHOLDS)
    for key, node in written.items():
        thresholds[key] = _threshold(reader, key, node)
    language = "en-US"
    if preferences.get("interaction_language").text.lower() in ("zh-cn", "zh_cn"):
        language = "zh-CN"
    has_emojis = not preferences.get("output").get("no_emojis").is_true
    return Preferences(language, has_emojis, thresholds)


def _settings(reader: Reader, node: Node, name: str, *keys: str) -> dict[str, Node]:
    """Those of `keys` that have a value. Anything else in the node gets a warning."""
    path = reader.path(layout.CONFIG)
    if node.value and not node.pairs:
        reader.warn("not-a-mapping", path, node.line, key=name, choices=list(keys))
    for key, child in node.pairs.items():
        if key not in keys:
            reader.warn("unknown-key", path, child.line, key=f"{name}.{key}", choices=list(keys))
    return {key: child for key, child in node.pairs.items() if key in keys and child.value}


def _threshold(reader: Reader, key: str, node: Node) -> Budget:
    path = reader.path(layout.CONFIG)
    name = f"{SETTING}.{key}"
    limits = dict(zip(_LEVELS, DEFAULT_THRESHOLDS[key], strict=True))
    written = _settings(reader, node, name, *_LEVELS)
    for level, number in written.items():
        if re.fullmatch(_WHOLE_NUMBER, number.text):
            limits[level] = int(number.text.replace(",", ""))
        else:
            reader.warn("not-a-number", path, number.line, key=f"{name}.{level}")
    healthy, borderline = limits.values()
    if healthy > borderline and "healthy" in written:
        reader.warn("limits-crossed", path, node.line, key=name)
    return Budget(min(healthy, borderline), borderline)


def _read_version(reader: Reader) -> str | None:
    path = reader.path(layout.INSTALL_MANIFEST)
    if not reader.repository.exists(path):
        return None
    try:
        manifest = parse_json(reader.library.open(path).text)
    except MalformedData as error:
        reader.warn("unparseable", path, error.line, problem=str(error))
        return None
    except UnreadableFile as error:
        reader.warn("unparseable", path, 1, problem=f"it {error}")
        return None
    version = setting(manifest, "mvtt_version")
    if not isinstance(version, str | int | float):
        return None
    return str(version)


def _release_of(version: str | None) -> tuple[int, int]:
    """The major and minor numbers. An unknown version counts as the oldest that is supported."""
    numbers = re.match(_RELEASE, version or "")
    if numbers is None:
        return _OLDEST_SUPPORTED
    return int(numbers["major"]), int(numbers["minor"] or 0)


def _read_project_names(reader: Reader) -> list[str]:
    index = reader.optional_mapping(reader.path(layout.INDEX))
    names = [project.get("name").text for project in index.get("projects").items]
    return list(dict.fromkeys(names))


def _fixed_file(reader: Reader, name: str, category: str) -> Group:
    path = reader.path(name)
    reader.note_if_ignored(path)
    if reader.repository.resolve(path).kind == "missing":
        return Group(())
    file = reader.measure(path, category)
    if file is None:
        return Group(())
    return Group.of([file])


def _merge_categories(reader: Reader, categories: Iterable[Group]) -> Group:
    files: list[File] = []
    for category in categories:
        files.extend(category.files)
    everything = Group.of(files)
    if len(everything.files) < len(files):
        reader.note("overlap", reader.root)
    return everything


def _note_unknown_projects(reader: Reader, bindings: list[Binding], names: list[str]) -> None:
    if not names:
        return
    scopes = {binding.scope for binding in bindings}
    for scope in sorted(scopes - {EVERY_PROJECT, *names}):
        reader.note("unknown-project", reader.path(layout.INDEX), key=scope)


def _note_other_root(reader: Reader, home: str) -> None:
    for name in layout.ROOTS:
        other = reader.repository.resolve(paths.join(home, name)).path
        if other != reader.root and layout.is_workspace(reader.repository, other):
            reader.note("other-root", other)


def _project(name: str, bindings: list[Binding]) -> Project:
    in_scope = [binding for binding in bindings if binding.scope == name]
    return Project(name, _shared_files(in_scope), _per_skill_files(in_scope))


def _shared_files(bindings: list[Binding]) -> Group:
    return Group.of(binding.file for binding in bindings if binding.skill is None)


def _per_skill_files(bindings: list[Binding]) -> Group:
    return Group.of(binding.file for binding in bindings if binding.skill is not None)


def _files_by_skill(skills: list[str], bindings: list[Binding]) -> dict[str, Group]:
    files: dict[str, list[File]] = {skill: [] for skill in skills}
    for binding in bindings:
        if binding.skill is not None:
            files[binding.skill].append(binding.file)
    return {skill: Group.of(files[skill]) for skill in skills}


def _distinct(notes: list[Remark]) -> list[Remark]:
    # Fields are a mapping, so a note itself cannot be a key.
    by_content = {(note.kind, note.path, repr(note.fields)): note for note in notes}
    return list(by_content.values())


def _read_artifacts(reader: Reader, session: Node) -> tuple[Group, list[Change]]:
    """Every artifact, and the changes with the largest first."""
    top = reader.path(layout.ARTIFACTS)
    reader.note_if_ignored(top)
    if reader.repository.resolve(top).kind in ("outside", "submodule"):
        reader.note("not-text", top)
    everything, files_by_change = _measure_artifacts(reader, top)

    active = _folder_names(session.get("active_change")) | _folder_names(session.get("active_epic"))
    recorded = _recorded_statuses(session)
    changes = []
    for name, files in files_by_change.items():
        path = f"{top}/{name}"
        artifacts = Group.of(files)
        is_active = name in active
        is_completed = False
        if not is_active:
            # The session decides, as it does for MVTT's cleanup, but it forgets older changes.
            progress = recorded.get(name) or _status_in_plan(reader, path)
            is_completed = progress == "done"
        grade = reader.thresholds["change_artifacts"].status(artifacts.tokens)
        changes.append(Change(name, path, artifacts, grade, is_active, is_completed))
    changes.sort(key=lambda change: (-change.artifacts.tokens, change.name))
    return Group.of(everything), changes


def _measure_artifacts(reader: Reader, top: str) -> tuple[list[File], dict[str, list[File]]]:
    """All of them, and those in each change's folder. A folder with no text is a change too."""
    everything = []
    files_by_change: dict[str, list[File]] = {}
    for path in reader.search(top):
        name, is_in_folder, _ = path.removeprefix(f"{top}/").partition("/")
        if is_in_folder:
            files_by_change.setdefault(name, [])
        file = reader.measure(path, model.ARTIFACTS)
        if file is None:
            continue
        everything.append(file)
        if is_in_folder:
            files_by_change[name].append(file)
    return everything, files_by_change


def _recorded_statuses(session: Node) -> dict[str, str]:
    statuses = {}
    for record in session.get("changes").items + session.get("epics").items:
        for name in _folder_names(record):
            statuses[name] = record.get("status").text
    return statuses


def _folder_names(record: Node) -> set[str]:
    """The names that a change's folder can have: its id, and the one in its plan's path."""
    plan = record.get("plan_path").text or record.get("epic_path").text
    _, _, below_artifacts = plan.replace("\\", "/").partition(f"{layout.ARTIFACTS}/")
    plan_folder = below_artifacts.partition("/")[0]
    return {record.get("id").text, plan_folder} - {""}


def _status_in_plan(reader: Reader, folder: str) -> str:
    for name in ("plan.yaml", "epic.yaml"):
        try:
            return reader.mapping(f"{folder}/{name}").get("status").text
        except MalformedData:
            continue
    return ""


def _read_runs(session: Node) -> dict[str, list[str]]:
    """By skill, the timestamps in the history as they were written."""
    runs: dict[str, list[str]] = {}
    for run in session.get("skill_history").items + session.get("history").items:
        command = run.get("skill").text or run.get("command").text
        words = command.split()
        if words:
            skill = words[0].lstrip("/")
            runs.setdefault(skill, []).append(run.get("completed_at").text)
    return runs
