"""What an agent's `launch.py` declares: how to start the real program, and to read its request."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple


class Stage(NamedTuple):
    """Where one run takes place."""

    url: str
    """Of the stand-in API, with no path."""
    key: str
    home: Path
    root: Path
    """The repository, which the agent is to trust."""
    prompt: str
    model: str | None

    def write(self, name: str, content: object) -> None:
        """Puts text, or anything else as JSON, in a file below the home."""
        if not isinstance(content, str):
            content = json.dumps(content)
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, "utf-8")


class Invocation(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]


class Launcher(ABC):
    program: ClassVar[str]
    package: ClassVar[str]
    """On npm."""

    @abstractmethod
    def prepare(self, stage: Stage) -> Invocation:
        """Sets up the home for one headless turn, with telemetry and updates switched off."""
