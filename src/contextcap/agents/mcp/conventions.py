"""What each agent declares about MCP: how its config is written, and which tools it offers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from contextcap.config import Config
from contextcap.documents.data import strings

if TYPE_CHECKING:  # A repository with no server never imports it.
    from contextcap.agents.mcp.config import Endpoint

# The ways to write a variable in a config.
BRACED_VARIABLES = r"\$\{(?P<name>\w+)(?::-(?P<default>[^}]{0,2000}))?\}"
"""`${NAME}` or `${NAME:-default}`."""
SHELL_VARIABLES = rf"{BRACED_VARIABLES}|\$(?P<bare>[A-Za-z_]\w*)"
"""The braced forms, or `$NAME`."""
EDITOR_VARIABLES = r"\$\{(?:(?:env:)?(?P<name>\w+|/)|input:(?P<input>[^}]{1,200}))\}"
"""`${NAME}`, `${env:NAME}`, `${/}` or `${input:id}`."""
NO_VARIABLES = r"(?!)"
"""Matches nothing, for an agent that has no variables."""


class Format(NamedTuple):
    """One kind of MCP config file, as its agent reads it."""

    file: str
    key: str
    """The top-level key that holds the servers."""
    variables: str
    """One of the patterns above."""
    types: tuple[str, ...] = ()
    """What `type` may be. Without any, the other fields decide."""
    url_fields: tuple[str, ...] = ("url",)
    url_needs_type: bool = False
    needs_strings: bool = False
    """Whether a number among the arguments, variables or headers makes the entry invalid."""
    may_be_bare: bool = False
    """Whether the servers may also stand at the top level."""
    is_strict_json: bool = False
    """Whether a comment or a trailing comma makes the agent skip the whole file."""
    is_nested: bool = False
    """Whether it is read from each directory down to the launch directory."""
    is_settings: bool = False
    """Whether it holds the agent's other settings too."""
    reserved: tuple[str, ...] = ()
    """Names that no server may have."""
    with_command_and_url: Literal["command", "url", "neither"] = "command"
    """Which is used where an entry has both."""
    command_holds_arguments: bool = False
    """Whether `command` is a list, of the program and its arguments."""
    environment_field: str = "env"
    headers_field: str = "headers"
    header_variables_field: str = ""
    """Maps a header to the variable that holds its value."""
    token_variable_field: str = ""
    """Names the variable that holds a bearer token."""
    passed_variables_field: str = ""
    """Lists the variables that the server inherits."""
    switch_field: str = ""
    """An entry with this field set to false is disabled, and needs no other field."""
    trigger: str = ""
    """Completes "loads ...". Set if only a variant of the agent, such as an editor, reads it."""

    @property
    def is_toml(self) -> bool:
        return self.file.endswith(".toml")


class Server(NamedTuple):
    """A valid entry of a config file."""

    name: str
    path: str
    line: int
    format: Format
    entry: dict[str, Any]
    """As it was written."""
    endpoint: Endpoint


class Policy:
    """Which tools reach the model, and when. By default all do, at startup."""

    tool_name: ClassVar[str] = "{tool}"
    how_to_filter: ClassVar[str] = "choose fewer tools with the server's own options"
    """Completes "For <agent>, ...". `{qualified}` stands for the name of a tool."""
    names_deferred_tools: ClassVar[bool] = True
    """Whether the model is told the name of a tool whose schema is deferred."""
    inherits_servers: ClassVar[bool] = True
    """Whether the configs above the launch directory count too."""

    def __init__(self, config: Config, settings: dict[str, Any]) -> None:
        self.config = config
        self.settings = settings

    @classmethod
    def qualified(cls, server: str, tool: str) -> str:
        """The name that the model sees."""
        return cls.tool_name.format(server=re.sub(r"[^A-Za-z0-9_-]", "_", server), tool=tool)

    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        return True

    def offers(self, server: Server, tool: str) -> bool:
        return True

    def defers(self, tools: int, tokens: int) -> bool:
        """Whether schemas load only after a tool search, given the size of all servers together."""
        return False

    def always_loads(self, server: Server, tool: dict[str, Any]) -> bool:
        return False

    def introduction(self, server: Server, instructions: str) -> str:
        """What the model is sent of a server's instructions."""
        return self.cut(instructions)

    def cut(self, description: str) -> str:
        """A description after the agent's own length limit."""
        return description


def passes_filter(name: str, allowed: object, denied: object) -> bool:
    """`allowed` and `denied` are settings that list names. Unset, `allowed` admits all."""
    if name in strings(denied):
        return False
    return allowed is None or name in strings(allowed)
