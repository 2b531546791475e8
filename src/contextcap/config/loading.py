"""Finds the config, and the files that it extends."""

from __future__ import annotations

import os
import posixpath
import re
from typing import Literal, NamedTuple

from contextcap.config.schema import Fault
from contextcap.config.settings import Config, Layer, merged
from contextcap.config.validation import KnownNames, Values, error_at, is_pyproject, validated
from contextcap.documents.patterns import lazy_pattern
from contextcap.documents.text import decode
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repo import Repository, paths
from contextcap.repo.cache import digest
from contextcap.repo.facts import FactCache

CONFIG_FILE = ".contextcap.yaml"
CONFIG_FILES = (CONFIG_FILE, ".contextcap.yml", "pyproject.toml")
_MAY_HAVE_OUR_TABLE = lazy_pattern(r"tool\W+contextcap|^\s*\[tool\]", re.MULTILINE)
_MAX_FILES = 100
_PACKAGE = "package:"


def load_config(
    repository: Repository,
    cache: FactCache,
    known: KnownNames,
    chosen: tuple[str, bytes] | None = None,
    *,
    follows_extends: bool = True,
) -> Config:
    """`chosen` is the name and content of a file that replaces the repository's own."""
    reader = _Reader(repository, cache, known, follows_extends)
    if chosen:
        path, data = chosen
        is_elsewhere = not repository.exists(path) and os.path.isfile(path)
        if not reader.add(ConfigFile("disk" if is_elsewhere else "repository", path), data):
            raise UsageError(f"{path} has no [tool.contextcap] table")
        return _config(reader.layers, is_chosen=True)

    for path in filter(repository.exists, CONFIG_FILES):
        try:
            data = repository.read(path)
        except UnreadableFile as error:
            raise UsageError(f"{path} {error}") from None
        if reader.add(ConfigFile("repository", path), data):
            return _config(reader.layers, is_chosen=False)
    return Config()


def _config(layers: list[Layer], *, is_chosen: bool) -> Config:
    values: Values = {}
    for layer in layers:
        values = merged(values, layer.values)
    return Config(values, layers[-1].name, is_chosen, layers)


def _config_text(data: bytes) -> str:
    """A config may be stored in Windows-1252, and a replaced byte would change a pattern."""
    decoded = decode(data)
    if decoded.is_lossy and not decoded.has_bom:
        decoded = decode(data.decode("windows-1252", "replace").encode())
    return decoded.text


class _Reader:
    def __init__(
        self, repository: Repository, cache: FactCache, known: KnownNames, follows_extends: bool
    ) -> None:
        self.layers: list[Layer] = []
        """Each file comes after those that it extends."""
        self._repository = repository
        self._cache = cache
        self._known = known
        self._follows_extends = follows_extends
        self._extending: list[ConfigFile] = []

    def add(self, file: ConfigFile, data: bytes) -> bool:
        """False for a pyproject.toml that does not configure contextcap."""
        try:
            text = _config_text(data)
        except UnreadableFile as error:
            raise UsageError(f"{file.name} {error}") from None
        if is_pyproject(file.path) and not _MAY_HAVE_OUR_TABLE.search(text):
            return False
        key = f"config:{digest(ascii((file.name, text)).encode())}"
        values = self._cache.get(key, lambda: validated(file.name, text, self._known))
        if values is None:
            return False

        layer = Layer(file.name, values)
        if self._follows_extends:
            self._add_extended(file, layer, text)
        self.layers.append(layer)
        return True

    def _add_extended(self, file: ConfigFile, layer: Layer, text: str) -> None:
        self._extending.append(file)
        for written in layer.extends:
            try:
                self._add_one(file.extended(written))
            except UnreadableFile as error:
                fault = Fault(("extends",), f"`extends` names {written}, which {error}")
                raise error_at(fault, file.name, text) from None
        self._extending.pop()

    def _add_one(self, file: ConfigFile) -> None:
        if file in self._extending:
            cycle = [*self._extending[self._extending.index(file) :], file]
            raise UnreadableFile(f"closes a cycle: {' -> '.join(one.name for one in cycle)}")
        # A file that two others extend applies once, so that it does not undo the first of them.
        if any(layer.name == file.name for layer in self.layers):
            return
        if len(self.layers) + len(self._extending) >= _MAX_FILES:
            raise UnreadableFile(f"is past the limit of {_MAX_FILES} config files")
        if not self.add(file, file.read(self._repository)):
            raise UnreadableFile("has no [tool.contextcap] table")


class ConfigFile(NamedTuple):
    place: Literal["repository", "package", "disk"]
    """Only a --config from outside the repository, and what it names, is on "disk"."""
    path: str
    """In a package, it starts with the package's name."""

    @property
    def name(self) -> str:
        if self.place == "package":
            return _PACKAGE + self.path
        return self.path

    def extended(self, written: str) -> ConfigFile:
        """The file that an entry of this one's `extends` means. Raises UnreadableFile."""
        if "://" in written:
            raise UnreadableFile("is an address, and contextcap never uses the network")
        if written.startswith(_PACKAGE):
            package, _, file = written.removeprefix(_PACKAGE).partition("/")
            if not package or not file:
                raise UnreadableFile("must have the form package:NAME/FILE")
            return ConfigFile("package", f"{package}/{_inside(file, 'package')}")
        if self.place == "disk":
            folder = os.path.dirname(self.path)
            return ConfigFile("disk", os.path.abspath(os.path.join(folder, written)))
        if self.place == "package":
            package, _, file = self.path.partition("/")
            return ConfigFile("package", f"{package}/{_inside(_beside(file, written), 'package')}")
        return ConfigFile("repository", _inside(_beside(self.path, written), "repository"))

    def read(self, repository: Repository) -> bytes:
        """Through the repository, so that a cached result notices when the file changes."""
        if self.place == "package":
            return repository.read_external("read_installed", self.path)
        if self.place == "disk":
            return repository.read_external("read_elsewhere", self.path)
        if not repository.exists(self.path) and repository.is_unlisted_on_disk(self.path):
            raise UnreadableFile("is not tracked by Git, so other checkouts lack it")
        return repository.read(self.path)


def _beside(path: str, written: str) -> str:
    return posixpath.join(posixpath.dirname(path), written)


def _inside(path: str, place: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/"))
    if paths.is_absolute(path) or path.split("/")[0] == "..":
        raise UnreadableFile(f"leads outside the {place}")
    return path
