"""`contextcap mvtt`. It writes nothing, not even the cache."""

import argparse
import sys
from importlib import import_module

from contextcap.cli import terminal
from contextcap.commands.mvtt import InvalidWorkspace, mvtt
from contextcap.config.settings import OVERSIZED
from contextcap.mvtt import layout
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.report import json_report
from contextcap.tokens.counter import TOKENIZERS
from contextcap.wording import listed

_FORMATS = {"text": "text", "markdown": "markdown", "json": "json_report"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        metavar="DIR",
        help="a path in the repository; it picks the workspace, and never narrows the report",
    )
    parser.add_argument("--format", choices=_FORMATS, default="text", help="default: text")
    others = [name for name in TOKENIZERS if name != "chars"]
    parser.add_argument(
        "--tokenizer",
        choices=TOKENIZERS,
        default="chars",
        metavar="NAME",
        help=listed(["chars (default: characters / 4, as in MVTT)", *others], "or"),
    )


def run(args: argparse.Namespace) -> int:
    try:
        graded = mvtt(args.directory, args.tokenizer)
    except InvalidWorkspace as error:
        for fault in error.faults:
            terminal.complain(fault)
        return error.exit_code
    if graded is None:
        terminal.emit(_absence(args.format, args.tokenizer))
        return 0
    workspace, advice = graded
    if args.format == "text":
        workspace = _for_this_terminal(workspace)
    render = import_module(f"contextcap.mvtt.report.{_FORMATS[args.format]}").render
    terminal.print_report(args.format, render(workspace, advice))
    return 1 if workspace.status == OVERSIZED else 0


def _absence(format_name: str, tokenizer: str) -> str:
    if format_name == "json":
        return json_report.render_absence(tokenizer)
    return f"No MVTT workspace found: there is none in {listed(layout.ROOTS, 'or')}.\n"


def _for_this_terminal(workspace: Workspace) -> Workspace:
    """Plain English reads better than the escapes that a legacy encoding would show."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    preferences = workspace.preferences
    if not "🟢".encode(encoding, "ignore"):
        preferences = preferences._replace(has_emojis=False)
    if not "简".encode(encoding, "ignore"):
        preferences = preferences._replace(language="en-US")
    return workspace._replace(preferences=preferences)
