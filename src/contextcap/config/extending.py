"""The files that a config can extend. None is fetched, and none is run."""

import os
import posixpath
from typing import Literal, NamedTuple

from contextcap.errors import UnreadableFile
from contextcap.repository import Repository, paths

_PACKAGE = "package:"


class ConfigFile(NamedTuple):
    home: Literal["repository", "package", "disk"]
    """Only a --config from outside the repository, and what it names, is on "disk"."""
    path: str
    """In a package, it starts with the package's name."""

    @property
    def name(self) -> str:
        if self.home == "package":
            return _PACKAGE + self.path
        return self.path

    def neighbour(self, written: str) -> "ConfigFile":
        """The file that an entry of this one's `extends` means. Raises UnreadableFile."""
        if "://" in written:
            raise UnreadableFile("is an address, and contextcap never uses the network")
        if written.startswith(_PACKAGE):
            package, _, file = written.removeprefix(_PACKAGE).partition("/")
            if not package or not file:
                raise UnreadableFile("must have the form package:NAME/FILE")
            return ConfigFile("package", f"{package}/{_inside(file, 'package')}")
        if self.home == "disk":
            folder = os.path.dirname(self.path)
            return ConfigFile("disk", os.path.abspath(os.path.join(folder, written)))
        if self.home == "package":
            package, _, file = self.path.partition("/")
            return ConfigFile("package", f"{package}/{_inside(_beside(file, written), 'package')}")
        return ConfigFile("repository", _inside(_beside(self.path, written), "repository"))

    def read(self, repository: Repository) -> bytes:
        """Through the repository, so that a remembered run notices a changed policy."""
        if self.home == "package":
            return repository.read_external("read_installed", self.path)
        if self.home == "disk":
            return repository.read_external("read_elsewhere", self.path)
        if not repository.exists(self.path) and repository.is_unlisted_on_disk(self.path):
            raise UnreadableFile("is not tracked by Git, so other checkouts lack it")
        return repository.read(self.path)


def _beside(path: str, written: str) -> str:
    return posixpath.join(posixpath.dirname(path), written)


def _inside(path: str, home: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/"))
    if paths.is_absolute(path) or path.split("/")[0] == "..":
        raise UnreadableFile(f"leads outside the {home}")
    return path
