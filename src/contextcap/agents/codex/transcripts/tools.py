"""What a call of one of Codex's tools works on."""

import json
import re
from typing import Any

from contextcap.transcripts.model import Call
from contextcap.transcripts.records import Record
from contextcap.transcripts.shell import shell_call, unquoted, words
from contextcap.transcripts.values import mapping, string, strings

_SKILL_FILE = re.compile(r"(?<![\w.:-])([\w.:-]+)[/\\]+SKILL\.md")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update) File: (.+)$", re.MULTILINE)
_SERVER = re.compile(r"\bmcp__([\w-]+?)(?:__|$)")
_COMMAND_IN_SCRIPT = re.compile(r"""\b(?:cmd|command)["']?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\])*+)""")
_ESCAPE = re.compile(r"\\(.)")
_SHELL_WRAPPER = re.compile(r"\S*sh -l?c ")
_LONGEST_HEADER = 2000


def parsed(value: Any) -> Record:
    """Arguments and some results are JSON within a string."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return mapping(value)


def describe_call(name: str, namespace: str, arguments: Record, text: str) -> Call:
    if server := _SERVER.match(namespace) or _SERVER.match(name):
        return Call(name, servers=(server[1],))
    if name == "exec" and not arguments:
        return _script(text)
    if name == "apply_patch":
        files = tuple(_PATCHED_FILE.findall(string(arguments.get("input")) or text))
        return Call(name, path=files[0] if files else "", writes=files)
    command = arguments.get("cmd") or arguments.get("command")
    if isinstance(command, list):
        command = _joined(strings(command))
    if command:
        return shell_call(name, string(command), string(arguments.get("workdir")))
    return Call(name, path=string(arguments.get("path")))


def _joined(command: list[str]) -> str:
    """`["bash", "-lc", script]` is the script."""
    import shlex

    if len(command) == 3 and command[1] in ("-c", "-lc", "-Command"):
        return command[2]
    return shlex.join(command)


def without_shell(command: str) -> str:
    """A stream shows `/bin/bash -lc 'script'`."""
    import shlex

    if not _SHELL_WRAPPER.match(command):
        return command
    try:
        return _joined(shlex.split(command))
    except ValueError:
        return unquoted(" ".join(words(command)[2:]))


def _script(source: str) -> Call:
    """One `exec` call is JavaScript that calls the other tools."""
    commands = []
    for _, literal in _COMMAND_IN_SCRIPT.findall(source):
        commands.append(_ESCAPE.sub(r"\1", literal.replace("\\n", "\n")))
    call = shell_call("exec", "; ".join(commands))
    call.servers = tuple(dict.fromkeys(_SERVER.findall(source)))
    call.writes = tuple(_PATCHED_FILE.findall(source.replace("\\n", "\n")))
    return call


def skills_named(command: str) -> list[str]:
    """Codex uses a skill by reading its file."""
    if "SKILL.md" not in command:
        return []
    return list(dict.fromkeys(_SKILL_FILE.findall(command)))


def without_header(output: str) -> str:
    """A command's output comes after lines, such as its duration, that differ every time."""
    start = output.find("\nOutput:\n", 0, _LONGEST_HEADER)
    return output[max(start, 0) :]
