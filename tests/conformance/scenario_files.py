"""Reads scenarios/*.yaml: small repositories that each put one question to the agents.

A scenario has `files`, and may have `links`, a launch `directory`, a `model`, and `agents` (by
default, all that can be run). With `plugin`, the one by that name is installed from the files, and
the project is empty. Braces in a path expand as in a shell. In a file's text:

    $text          a sentence that no other file has
    $name          the file's name without its extension, or a skill's folder
    $fill(N)       N characters of prose on one line
    $skill         a valid skill, command or subagent
    $skill(LINES)  the same, with more lines of frontmatter
"""

import random
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import bracex
import yaml

from contextcap.agents.registry import AGENTS

FOLDER = Path(__file__).parent
MEASURABLE = [name for name, agent in AGENTS.items() if agent.launcher()]

_PROSE = "build test branch review merge module cache schema deploy release index queue worker"


class Scenario(NamedTuple):
    name: str
    files: dict
    links: dict = {}  # noqa: RUF012
    agents: list = MEASURABLE
    directory: str = "."
    model: str | None = None
    plugin: str | None = None

    def write(self, root):
        for pattern, template in self.files.items():
            for path in bracex.expand(pattern):
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(_expanded(template, path).encode())
        for path, target in self.links.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).symlink_to(target)


def read_scenarios():
    scenarios = {}
    for file in sorted(FOLDER.glob("scenarios/*.yaml")):
        for name, fields in yaml.load(file.read_text("utf-8"), yaml.CSafeLoader).items():
            assert name not in scenarios, f"two scenarios are named {name}"
            scenarios[name] = Scenario(name, **fields)
    return scenarios


def _expanded(template, path):
    place = PurePosixPath(path)
    name = place.stem
    if place.name.lower() == "skill.md":
        name = place.parent.name
    chance = random.Random(path)

    def prose(length):
        text = ""
        while len(text) < length:
            # Only random() is promised to stay the same in every version of Python.
            words = _PROSE.split()
            text += words[int(chance.random() * len(words))] + " "
        return text[: length - 1] + "."

    def skill(found):
        fields = filter(None, ["name: $name", "description: $fill(60)", found[1]])
        return "\n".join(["---", *fields, "---", "$text\n"])

    text = re.sub(r"(?s)\$skill(?:\((.*)\))?", skill, template)
    text = text.replace("$text", f"This is {path} on $fill(40)").replace("$name", name)
    return re.sub(r"\$fill\((\d+)\)", lambda found: prose(int(found[1])), text)
