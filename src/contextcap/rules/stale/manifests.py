"""What a repository's manifests can run, at any commit."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from contextcap.documents.data import (
    MalformedData,
    parse_json,
    parse_toml,
    parse_yaml,
    setting,
    strings,
)
from contextcap.documents.library import read_text
from contextcap.documents.patterns import lazy_pattern
from contextcap.errors import UnreadableFile
from contextcap.repo import Repository, paths

_MAKE_RULE = lazy_pattern(
    r"^(?!\t)(?P<targets>[^#=:\n]++)::?(?![=:])(?P<body>.*(?:\n\t.*)*)", re.MULTILINE
)
_MAKE_INCLUDE = lazy_pattern(r"^ *[-s]?include[ \t]+([^#\n]+)", re.MULTILINE)
_MAKE_VARIABLE = lazy_pattern(r"\$[({][^)}]*[)}]")
_JUST_RECIPE = lazy_pattern(
    r"^(?:alias +|mod\?? +|@)?([A-Za-z_][\w-]*)(.*(?:\n[ \t].*)*)", re.MULTILINE
)
_JUST_IMPORT = lazy_pattern(r"""^import\?? +["']([^"'\n]+)""", re.MULTILINE)
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_TASKFILES = ("Taskfile.yml", "Taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml")
ANY_NAME = "*"


class Manifest(NamedTuple):
    path: str
    names: dict[str, object]
    """Each with what it does, by which a rename is recognised."""
    patterns: list[str]
    """`ANY_NAME` where it cannot be read, or can run names that it does not spell out."""
    package: str = ""
    dependencies: str = ""
    problem: str = ""
    """Why the file itself cannot be read."""
    groups: tuple[str, ...] = ()
    """Python's dependency groups, which are often taken for extras."""

    @property
    def folder(self) -> str:
        return _project_of(self.path)

    def defines(self, name: str) -> bool:
        if name in self.names or ANY_NAME in self.patterns:
            return True
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)


class Runner(NamedTuple):
    file_names: tuple[str, ...]
    noun: str
    parse: Callable[[Repository, str], Manifest]

    def read(self, files: Repository, path: str) -> Manifest:
        try:
            read_text(files, path)
        except UnreadableFile as error:
            return Manifest(path, {}, [ANY_NAME], problem=str(error))
        try:
            return self.parse(files, path)
        except MalformedData as error:
            return Manifest(path, {}, [ANY_NAME], problem=f"cannot be parsed: {error}")
        except UnreadableFile:  # It includes a file that only its runner can find.
            return Manifest(path, {}, [ANY_NAME])


class Manifests:
    """All of one runner in one view, indexed so that a question need not visit each."""

    def __init__(self, runner: Runner, files: Repository) -> None:
        found = {path for name in runner.file_names for path in files.named(name)}
        self.every = [runner.read(files, path) for path in sorted(filter(files.is_file, found))]
        self.by_folder: dict[str, list[Manifest]] = {}
        self._by_name: dict[str, list[Manifest]] = {}
        self._with_patterns = [manifest for manifest in self.every if manifest.patterns]
        self._matching: dict[str, list[Manifest]] = {}
        self._programs: set[str] = set()
        for manifest in self.every:
            self.by_folder.setdefault(manifest.folder, []).append(manifest)
            self._programs.update(re.split(r"[ /@]", manifest.dependencies))
            for name in manifest.names:
                self._by_name.setdefault(name, []).append(manifest)

    def near(self, folders: list[str]) -> list[Manifest]:
        return [manifest for folder in folders for manifest in self.by_folder.get(folder, ())]

    def listing(self, name: str) -> list[Manifest]:
        return self._by_name.get(name, [])

    def matching(self, name: str) -> list[Manifest]:
        """By a pattern."""
        if name not in self._matching:
            self._matching[name] = [one for one in self._with_patterns if one.defines(name)]
        return self._matching[name]

    def has_program(self, name: str) -> bool:
        """`test-storybook` comes with `@storybook/test-runner`."""
        return name in self._programs or name.rpartition("-")[2] in self._programs


def _project_of(path: str) -> str:
    """The folder that a manifest rules. Only mise keeps one in a folder of settings."""
    return paths.home(path) if path.endswith("mise/config.toml") else paths.parent(path)


def _table(values: object, *keys: str) -> dict[str, Any]:
    table = setting(values, *keys)
    return {str(key): table[key] for key in table} if isinstance(table, dict) else {}


def _package(files: Repository, path: str) -> Manifest:
    values = parse_json(read_text(files, path))
    dependencies: list[str] = []
    for key in ("dependencies", "devDependencies", "bin"):
        dependencies += _table(values, key)
    name = "".join(strings(setting(values, "name")))
    return Manifest(path, _table(values, "scripts"), [], name, " ".join(dependencies))


def _python_scripts(files: Repository, path: str) -> Manifest:
    values = parse_toml(read_text(files, path))
    names = _table(values, "project", "scripts") | _table(values, "project", "gui-scripts")
    name = "".join(strings(setting(values, "project", "name")))
    return Manifest(path, names | _table(values, "tool", "poetry", "scripts"), [], name)


def _python_extras(files: Repository, path: str) -> Manifest:
    values = parse_toml(read_text(files, path))
    project, poetry = _table(values, "project"), _table(values, "tool", "poetry")
    extras = _table(project, "optional-dependencies") | _table(poetry, "extras")
    # Installers take `Dev_Tools` and `dev-tools` for one extra.
    names = {re.sub(r"[-_.]+", "-", name).lower(): extras[name] for name in extras}
    is_computed = "optional-dependencies" in strings(project.get("dynamic"))
    patterns = [ANY_NAME] if is_computed or not (project or poetry) else []
    return Manifest(path, names, patterns, groups=tuple(_table(values, "dependency-groups")))


def _mise(files: Repository, path: str) -> Manifest:
    values = parse_toml(read_text(files, path))
    names = _table(values, "tasks")
    for name, task in list(names.items()):
        names.update(dict.fromkeys(strings(setting(task, "alias")), name))
    for name in _MISE_FOLDERS:
        folder = paths.join(_project_of(path), name)
        for script in files.walk(folder):
            task = re.sub(r"(?:/_default)?(?:\.\w+)?$", "", paths.relative(script, folder), count=1)
            names[task.replace("/", ":")] = files.read_if_present(script)
    return Manifest(path, names, [ANY_NAME] if setting(values, "task_config", "includes") else [])


def _taskfile(files: Repository, path: str, outer: tuple[str, ...] = ()) -> Manifest:
    values = parse_yaml(read_text(files, path))
    names = _table(values, "tasks")
    for name, task in list(names.items()):
        names.update(dict.fromkeys(strings(setting(task, "aliases")), name))
    patterns = [name for name in names if "*" in name]
    for namespace, include in _table(values, "includes").items():
        target = paths.follow(paths.parent(path), str(setting(include, "taskfile") or include))
        choices = [target, *(paths.join(target, name) for name in _TASKFILES)] if target else []
        found = next(filter(files.is_file, choices), path)
        inner = Manifest(found, {}, [ANY_NAME])
        if found not in (path, *outer):
            inner = _taskfile(files, found, (path, *outer))
        for space in (namespace, *strings(setting(include, "aliases"))):
            prefix = "" if setting(include, "flatten") else f"{space}:"
            names.update({prefix + name: task for name, task in inner.names.items()})
            patterns += [prefix + pattern for pattern in inner.patterns]
            if inner.defines("default"):
                names.setdefault(space, namespace)
    return Manifest(path, names, patterns)


def _makefile(files: Repository, path: str) -> Manifest:
    manifest = Manifest(path, {}, [])
    for text in _with_includes(files, path, _MAKE_INCLUDE):
        if re.search(r"\$\(eval|^\.DEFAULT *:", text, re.MULTILINE):
            manifest.patterns.append(ANY_NAME)
        for rule in _MAKE_RULE.finditer(text.replace("\\\n", " ")):
            for target in _MAKE_VARIABLE.sub("%", rule["targets"]).split():
                if "%" in target or "$" in target:
                    manifest.patterns.append(re.sub(r"%|\$.*", "*", target))
                else:
                    manifest.names[target] = rule["body"].strip()
    return manifest


def _justfile(files: Repository, path: str) -> Manifest:
    names: dict[str, object] = {}
    for text in _with_includes(files, path, _JUST_IMPORT):
        names.update(_JUST_RECIPE.findall(text))
    return Manifest(path, names, [])


def _with_includes(files: Repository, path: str, include: re.Pattern[str]) -> Iterator[str]:
    """Raises UnreadableFile, also for an include that takes a variable or a wildcard to find."""
    pending = [path]
    for current in pending:
        text = read_text(files, current)
        if current == path and not text.strip():
            raise UnreadableFile("is empty")
        yield text
        for written in " ".join(include.findall(text)).split():
            included = paths.follow(paths.parent(current), written) or written
            if included not in pending and not paths.basename(included).startswith(".env"):
                pending.append(included)


_MISE_FILES = ("mise.toml", ".mise.toml", ".mise/config.toml", ".config/mise/config.toml")
RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), Runner(("package.json",), "script", _package)),
    **dict.fromkeys(("uv", "poetry"), Runner(("pyproject.toml",), "script", _python_scripts)),
    "extra": Runner(("pyproject.toml",), "extra", _python_extras),
    "make": Runner(("Makefile", "GNUmakefile"), "target", _makefile),
    "just": Runner(("justfile", ".justfile"), "recipe", _justfile),
    "mise": Runner(_MISE_FILES, "task", _mise),
    "task": Runner(_TASKFILES, "task", _taskfile),
}
