"""`contextcap agent-hook`."""

import argparse
import json
import os
import sys

from contextcap.agents.edit_hook import edit_hook_of
from contextcap.cli import terminal
from contextcap.commands.agent_hook import message_after_edit
from contextcap.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--agent", metavar="NAME", required=True, help="the agent that calls, for its protocol"
    )


def run(args: argparse.Namespace) -> int:
    hook = edit_hook_of(args.agent)
    if hook is None:
        raise UsageError(f"contextcap knows no edit hook of `{args.agent}`")
    if terminal.has_keyboard():
        raise UsageError("this is for agents to call: see `contextcap init --agent-hooks`")
    try:
        call = json.loads(sys.stdin.buffer.read())
        files = [os.path.join(hook.directory(call), path) for path in hook.edited_paths(call)]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UsageError("standard input is not a call about an edited file") from None

    if message := message_after_edit(files, f"{args.agent} {hook.session(call)}"):
        terminal.emit_json(hook.reply(message))
    return 0
