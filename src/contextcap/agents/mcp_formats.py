"""The agents' MCP config files, and how they differ."""

from typing import NamedTuple

from contextcap.mcp import variables


class Format(NamedTuple):
    file: str
    key: str
    """Holds the servers."""
    variables: str
    types: tuple[str, ...] = ()
    """What `type` may be. Without any, the other fields decide."""
    url_fields: tuple[str, ...] = ("url",)
    url_needs_type: bool = False
    needs_strings: bool = False
    """Whether a number among the arguments, variables or headers spoils the entry."""
    may_be_bare: bool = False
    """Whether the servers may also stand at the top level."""
    is_nested: bool = False
    """Whether it is read from each directory down to the launch directory."""
    is_settings: bool = False
    """Whether it holds the agent's other settings too."""
    reserved: tuple[str, ...] = ()


CLAUDE = Format(
    ".mcp.json",
    "mcpServers",
    variables.BRACED,
    ("stdio", "http", "streamable-http", "sse", "ws"),
    url_needs_type=True,
    needs_strings=True,
    is_nested=True,
    reserved=("workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"),
)
CODEX = Format(
    ".codex/config.toml", "mcp_servers", variables.NONE, needs_strings=True, is_settings=True
)
GEMINI = Format(
    ".gemini/settings.json",
    "mcpServers",
    variables.SHELL,
    url_fields=("httpUrl", "url"),
    is_settings=True,
)
CURSOR = Format(".cursor/mcp.json", "mcpServers", variables.EDITOR)
COPILOT = Format(
    ".github/mcp.json",
    "mcpServers",
    variables.SHELL,
    ("stdio", "local", "http", "streamable-http", "sse"),
    may_be_bare=True,
    is_nested=True,
)
# With Claude's variables, so that an entry which both read is one server.
COPILOT_SHARED = COPILOT._replace(file=CLAUDE.file, variables=CLAUDE.variables)
VS_CODE = Format(".vscode/mcp.json", "servers", variables.EDITOR, ("stdio", "http", "sse"))

FORMATS = {
    "claude": (CLAUDE,),
    "codex": (CODEX,),
    "gemini": (GEMINI,),
    "cursor": (CURSOR,),
    "copilot": (VS_CODE, COPILOT, COPILOT_SHARED),
}
"""Where two of an agent's files define a name, the later one wins."""
