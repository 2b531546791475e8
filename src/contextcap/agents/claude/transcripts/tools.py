"""What a call of one of Claude Code's tools works on."""

from contextcap.transcripts.model import Call
from contextcap.transcripts.records import Record
from contextcap.transcripts.shell import shell_call
from contextcap.transcripts.values import string

HANDOFF_TOOLS = ("Agent", "Task")

_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def server_of(tool: str) -> str:
    """`github` for `mcp__github__search`."""
    if not tool.startswith("mcp__"):
        return ""
    return tool.split("__")[1]


def describe_call(name: str, arguments: Record) -> Call:
    if name in ("Bash", "PowerShell"):
        return shell_call(name, string(arguments.get("command")))
    if server := server_of(name):
        return Call(name, servers=(server,))
    if name.endswith(("McpResourceTool", "McpResourcesTool")) and arguments.get("server"):
        return Call(name, servers=(string(arguments["server"]),))
    path = string(arguments.get("file_path") or arguments.get("notebook_path"))
    if path and name == "Read":
        return Call(name, path=path, reads=(path,))
    if path and name in _WRITERS:
        return Call(name, path=path, writes=(path,))
    return Call(name, path=string(arguments.get("path")), url=string(arguments.get("url")))
