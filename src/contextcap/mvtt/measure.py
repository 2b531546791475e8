"""From a workspace's files to its measurements."""

from collections.abc import Callable

from contextcap.documents import Library
from contextcap.mvtt import flaws, layout, model
from contextcap.mvtt.changes import read_artifacts, read_runs
from contextcap.mvtt.knowledge import Binding, Knowledge
from contextcap.mvtt.model import EVERY_PROJECT, Change, File, Group, Project, Workspace
from contextcap.mvtt.preferences import read_preferences, read_version, release
from contextcap.mvtt.reader import Reader, Scale
from contextcap.mvtt.registry import Registry, read_registry
from contextcap.repository import paths

_FIRST_WITHOUT_ARTIFACTS = (3, 2)


def measure(
    library: Library, root: str, is_excluded: Callable[[str], bool] = lambda path: False
) -> Workspace:
    """Counts with the library's tokenizer. With faults, the figures are lower bounds."""
    reader = Reader(library, root, is_excluded)
    preferences, version = read_preferences(reader), read_version(reader)
    installed = release(version) or (2, 0)
    scale = Scale(reader, preferences.thresholds)
    index = reader.optional_mapping(reader.path(layout.INDEX))
    projects = list(dict.fromkeys(p.get("name").text for p in index.get("projects").items))
    session = reader.optional_mapping(reader.path(layout.SESSION))
    registry = read_registry(reader, projects, is_v1=installed < (2, 0))
    skills, entries = registry or Registry([], [])

    categories = {
        model.INDEX: _fixed_file(reader, scale, layout.INDEX, model.INDEX),
        model.SEMANTIC: _fixed_file(reader, scale, layout.PROJECT_CONTEXT, model.SEMANTIC),
    }
    knowledge = Knowledge(reader, scale, entries)
    whole = _project("", knowledge.bindings)
    categories |= {model.SHARED: whole.knowledge, model.PER_SKILL: whole.per_skill}
    changes: list[Change] = []
    if installed >= _FIRST_WITHOUT_ARTIFACTS:
        reader.note("artifacts-left-out", reader.path(layout.ARTIFACTS), version=version or "")
    else:
        limits = preferences.thresholds["change_artifacts"]
        artifacts, changes = read_artifacts(reader, scale, session, limits)
        categories |= {model.ARTIFACTS: artifacts} if artifacts.files else {}
    everything = Group.of(file for group in categories.values() for file in group.files)

    by_skill: dict[str | None, list[File]] = {}
    by_scope: dict[str, list[Binding]] = {}
    for binding in knowledge.bindings:
        by_skill.setdefault(binding.skill, []).append(binding.file)
        by_scope.setdefault(binding.scope, []).append(binding)
    if sum(len(group.files) for group in categories.values()) > len(everything.files):
        reader.note("overlap", reader.root)
    if projects:
        for scope in sorted(by_scope.keys() - {EVERY_PROJECT, *projects}):
            reader.note("unknown-project", reader.path(layout.INDEX), key=scope)
    _note_other_root(reader, paths.parent(root))
    # Where an entry could not be followed, any file might be one that it names.
    is_complete = not reader.faults
    found = [
        *knowledge.missing,
        *(flaws.unused_files(reader, knowledge) if is_complete else ()),
        *flaws.identical_files(reader, knowledge),
        *flaws.repeated_ids(reader, knowledge, entries),
    ]
    return Workspace(
        root=reader.root,
        tokenizer=library.count.tokenizer,
        version=version,
        preferences=preferences,
        categories=categories,
        everything=everything,
        skills={name: Group.of(by_skill.get(name, [])) for name in skills},
        projects=[_project(name, by_scope.get(name, [])) for name in projects if name],
        common=_project(EVERY_PROJECT, by_scope.get(EVERY_PROJECT, [])),
        changes=changes,
        runs=read_runs(session),
        flaws=found,
        warnings=reader.warnings,
        notes=list({(n.kind, n.path, repr(n.fields)): n for n in reader.notes}.values()),
        faults=list(dict.fromkeys(reader.faults)),
    )


def _fixed_file(reader: Reader, scale: Scale, name: str, category: str) -> Group:
    path = reader.path(name)
    reader.note_if_ignored(path)
    is_absent = reader.repository.resolve(path).kind == "missing"
    file = None if is_absent else scale.weigh(path, category)
    return Group.of([file] if file else [])


def _note_other_root(reader: Reader, home: str) -> None:
    for name in layout.ROOTS:
        other = reader.repository.resolve(paths.join(home, name)).path
        if other != reader.root and layout.is_workspace(reader.repository, other):
            reader.note("other-root", other)


def _project(name: str, bindings: list[Binding]) -> Project:
    shared = Group.of(binding.file for binding in bindings if binding.skill is None)
    own = Group.of(binding.file for binding in bindings if binding.skill is not None)
    return Project(name, shared, own)
