"""`contextcap mvtt`. It writes nothing, not even the cache."""

import argparse
import os
import sys
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from contextcap.cache.facts import FactCache
from contextcap.cli import terminal
from contextcap.commands.surveying import locate_directory
from contextcap.config.settings import OVERSIZED
from contextcap.documents import Library
from contextcap.errors import UsageError
from contextcap.mvtt import layout
from contextcap.mvtt.advice import advise
from contextcap.mvtt.measure import measure
from contextcap.mvtt.model import Remark, Workspace
from contextcap.mvtt.report import json_report
from contextcap.repository import Location, Repository, locate, paths
from contextcap.tokens.counter import TOKENIZERS, TokenCounter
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
    parser.add_argument(
        "--tokenizer",
        choices=TOKENIZERS,
        default="chars",
        metavar="NAME",
        help="chars (default: characters / 4, as in MVTT), cl100k_base, o200k_base or claude",
    )


def run(args: argparse.Namespace) -> int:
    location = _locate(args.directory)
    repository = location.work_tree()
    root = _choose_root(repository, location.scope)
    if root is None:
        absence = f"No MVTT workspace found: there is none in {listed(layout.ROOTS, 'or')}.\n"
        terminal.emit(
            json_report.render_absence(args.tokenizer) if args.format == "json" else absence
        )
        return 0
    workspace = measure(Library(repository, TokenCounter(args.tokenizer), FactCache()), root)
    for fault in workspace.faults:
        terminal.complain(f"{fault.path}:{fault.line}: {fault.message}. {fault.help}")
    if workspace.faults:
        return UsageError.exit_code
    if location.scope != paths.parent(root) and args.directory is not None:
        note = Remark("not-narrowed", location.scope, {})
        workspace = workspace._replace(notes=[note, *workspace.notes])
    if args.format == "text":
        workspace = _for_this_terminal(workspace)
    render = import_module(f"contextcap.mvtt.report.{_FORMATS[args.format]}").render
    report = render(workspace, advise(workspace, datetime.now(UTC)))
    (terminal.show if args.format == "text" else terminal.emit)(report)
    return int(workspace.status == OVERSIZED)


def _locate(path: str | None) -> Location:
    """Accepts a file too. Outside Git, a path in a workspace means the folder that holds that."""
    start = Path(os.path.abspath(path or os.curdir))
    location = locate_directory(str(start.parent) if start.is_file() else path)
    if location.git is None:
        for folder in (start, *start.parents):
            if folder.name in layout.ROOTS:
                location = locate(str(folder.parent))
                location.scope = start.relative_to(folder.parent).as_posix()
                return location
    if start.is_file():
        location.scope = paths.join(location.scope, start.name)
    return location


def _choose_root(repository: Repository, scope: str) -> str | None:
    """The nearest workspace at or above `scope`, or else the only one below it."""
    found = layout.find_workspaces(repository)
    for directory in reversed(paths.lineage(scope)):
        if directory in found:
            return found[directory]
    below = [home for home in found if paths.is_within(home, scope)]
    if len(below) > 1:
        raise UsageError(f"there are MVTT workspaces in {listed(below)}; name one of these as DIR")
    if below:
        return found[below[0]]
    for root in (paths.join(d, name) for d in paths.lineage(scope) for name in layout.ROOTS):
        if repository.resolve(root).kind == "outside":
            raise UsageError(f"{root} leads outside the repository, so it is not measured")
        if repository.is_unlisted_on_disk(f"{root}/{layout.REGISTRY}"):
            raise UsageError(
                f"{root} is ignored by Git or in a submodule, so it is not measured. "
                "Add it to the repository, or measure a copy of it in an empty folder."
            )
    return None


def _for_this_terminal(workspace: Workspace) -> Workspace:
    """Plain English reads better than the escapes that a legacy encoding would show."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    preferences = workspace.preferences
    if not "🟢".encode(encoding, "ignore"):
        preferences = preferences._replace(has_emojis=False)
    if not "简".encode(encoding, "ignore"):
        preferences = preferences._replace(language="en-US")
    return workspace._replace(preferences=preferences)
