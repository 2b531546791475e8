"""Variables in a server's config. Each agent spells them its own way; a template has one way.

In a template, a variable is `${NAME}` or `${NAME:-default}`, and a plain dollar sign is `$$`.
"""

import re
from collections.abc import Callable

PROJECT_FOLDER = "workspaceFolder"

BRACED = r"\$\{(?P<name>\w+)(?::-(?P<default>[^}]{0,2000}))?\}"
SHELL = rf"{BRACED}|\$(?P<bare>[A-Za-z_]\w*)"
EDITOR = r"\$\{(?:(?:env:)?(?P<name>\w+|/)|input:(?P<input>[^}]{1,200}))\}"
NONE = r"(?!)"

_SYNONYMS = {"CLAUDE_PROJECT_DIR": PROJECT_FOLDER, "/": "pathSeparator"}

Lookup = Callable[[str, str | None], str]
"""From a variable's name and default to the text that stands for it."""


def template(text: str, syntax: str) -> str:
    return re.sub(rf"{syntax}|\$", _spelled, text)


def _spelled(found: re.Match[str]) -> str:
    parts = found.groupdict()
    name = parts.get("name") or parts.get("bare")
    if asked := parts.get("input"):
        name = "MCP_INPUT_" + re.sub(r"\W", "_", asked).upper()
    if not name:
        return "$$"
    default = "" if parts.get("default") is None else f":-{parts['default']}"
    return f"${{{_SYNONYMS.get(name, name)}{default}}}"


def filled(text: str, lookup: Lookup) -> str:
    return re.sub(
        rf"\$\$|{BRACED}",
        lambda found: lookup(found["name"], found["default"]) if found["name"] else "$",
        text,
    )
