"""Where an agent's transcripts are. Every check imports this, so it imports no reader."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from contextcap.transcripts.reader import Reader


class Logs(ABC):
    """Where an agent keeps its transcripts, and how to read them."""

    readers: ClassVar[tuple[type[Reader], ...]]
    how_to_hide: ClassVar[Mapping[str, str]]
    """By kind: the setting that keeps an unused item from the model. It may hold `{name}`."""

    @abstractmethod
    def folders(self) -> list[str]:
        """The usual ones, whether they exist or not."""

    @abstractmethod
    def of_session(self, session: str) -> str | None:
        """The log of a run whose stream is known."""

    def may_hold(self, folder: str, roots: Sequence[str]) -> bool:
        """Whether a direct child of `folders` can have runs that began in or below `roots`."""
        return True

    def is_log(self, path: str) -> bool:
        """For a file within `folders`."""
        return ".jsonl" in os.path.basename(path)


def home_folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(os.path.join("~", default))


def find_file(folders: Sequence[str], pattern: str, some_id: str) -> str | None:
    """`pattern` is a glob with `{}` for an id. That comes from a transcript, so it is no path."""
    import glob

    if not some_id.replace("-", "").replace("_", "").isalnum():
        return None
    for folder in folders:
        for name in sorted(glob.glob(pattern.format(some_id), root_dir=folder or os.curdir)):
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                return path
    return None
