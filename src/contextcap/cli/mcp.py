"""`contextcap mcp snapshot`: the only command that starts what a repository names."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial

from contextcap.cli import options
from contextcap.cli.terminal import complain, say, show
from contextcap.commands.surveying import locate_directory, read_chosen_config
from contextcap.errors import RunError, UnreadableFile, UsageError
from contextcap.gate import open_survey
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.mcp.launch import Launch
from contextcap.mcp.replies import BadReply, Listing, saved_answers, saved_listing, with_listing
from contextcap.mcp.snapshot import Snapshot, read_snapshot
from contextcap.repository import Location
from contextcap.repository.git import MAX_FILE_BYTES, TOO_LARGE
from contextcap.repository.writing import write_all
from contextcap.survey import Survey
from contextcap.survey.mcp_targets import Target, choose_targets, without_removed
from contextcap.text.decoding import decode
from contextcap.wording import counted, listed, shortened

_SUMMARY = f"Ask MCP servers for their tools, and record them in {SNAPSHOT_FILE}."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    snapshot = actions.add_parser("snapshot", help=_SUMMARY, description=_SUMMARY)
    snapshot.add_argument(
        "servers",
        nargs="*",
        metavar="SERVER",
        help="record only these (default: every enabled one)",
    )
    snapshot.add_argument("-y", "--yes", action="store_true", help="start them without asking")
    snapshot.add_argument(
        "--from",
        dest="saved",
        action="append",
        metavar="FILE",
        help="start nothing: read one server's saved tools/list reply (- for standard input); "
        "repeat it for each page",
    )
    snapshot.add_argument(
        "--timeout", type=_seconds, default=30.0, metavar="SECONDS", help="per server (default: 30)"
    )
    snapshot.add_argument(
        "--agent",
        action="extend",
        type=options.comma_separated,
        default=[],
        metavar="NAME",
        help="read only this agent's config; repeatable",
    )
    snapshot.add_argument(
        "--config", metavar="FILE", help="use this config in place of the repository's"
    )


def _seconds(value: str) -> float:
    if not value.replace(".", "", 1).isdecimal() or float(value) == 0:
        raise argparse.ArgumentTypeError("expected a number of seconds above 0")
    return float(value)


def run(args: argparse.Namespace) -> int:
    location = locate_directory(None)
    config_file = read_chosen_config(location, args.config)
    # Nothing is priced here, so no vocabulary needs to load.
    survey = open_survey(
        location.work_tree(), config_file=config_file, tokenizer="chars", agents=args.agent
    )
    if survey.repository.is_unlisted_on_disk(SNAPSHOT_FILE) or (
        survey.repository.is_ignored(SNAPSHOT_FILE) and not survey.repository.exists(SNAPSHOT_FILE)
    ):
        raise UsageError(
            f"Git ignores {SNAPSHOT_FILE}, so no check would see it. "
            f"Add `!{SNAPSHOT_FILE}` to .gitignore."
        )
    targets = choose_targets(survey, args.servers)
    before = after = read_snapshot(survey.library)
    launches = [(one, Launch(one.endpoint, location.root, os.environ)) for one in targets]
    failed: list[str] = []
    if args.saved:
        after = _from_files(args.saved, launches, before)
    else:
        if not args.servers:
            _mention_skipped(survey)
            after = without_removed(before, survey)
        if launches:
            after, failed = _from_servers(args, launches, after)
        else:
            say("No MCP server is enabled here. A config that Git ignores is not read.")
    if after.recordings != before.recordings or (launches and not failed):
        _save(location, before, after)
    if failed:
        raise RunError(
            f"could not record {listed(failed)}. Whatever {SNAPSHOT_FILE} held for "
            f"{'it' if len(failed) == 1 else 'them'} is kept."
        )
    return 0


def _mention_skipped(survey: Survey) -> None:
    for one in dict.fromkeys(one for agent in survey.agents for one in agent.mcp.skipped):
        complain(f"{one.path}:{one.line}: skipping {one.name or 'this file'}: {one.cause}")


def _from_files(
    names: list[str], launches: list[tuple[Target, Launch]], snapshot: Snapshot
) -> Snapshot:
    if len({target.name for target, _ in launches}) != 1:
        raise UsageError(
            "--from records one server, which a config must define. Name it: "
            "contextcap mcp snapshot SERVER --from FILE"
        )
    name, answers = "", []
    try:
        for name in names:
            answers += saved_answers(_read(name))
        for target, launch in launches:
            snapshot = _record(snapshot, target, launch, saved_listing(answers))
    except (BadReply, UnreadableFile) as error:
        problem = str(error)
        for _, launch in launches:
            problem = launch.secrets.out_of_message(problem)
        subject = "standard input" if name == "-" else name
        raise UsageError(f"{subject} {shortened(problem, 400)}") from None
    return snapshot


def _read(name: str) -> str:
    if name == "-":
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    elif os.path.isfile(name):
        with open(name, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    else:
        raise UnreadableFile("is not a regular file" if os.path.exists(name) else "does not exist")
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableFile(TOO_LARGE)
    return decode(data).text


def _from_servers(
    args: argparse.Namespace, launches: list[tuple[Target, Launch]], snapshot: Snapshot
) -> tuple[Snapshot, list[str]]:
    """The new snapshot, and the servers that failed."""
    list_tools = _client()
    for target, launch in launches:
        say(f"{target.name} ({listed(target.configs)})")
        say(*(f"  {line}" for line in launch.description()))
    if not args.yes:
        _confirm(len(launches))
    failed = []
    for number, (target, launch) in enumerate(launches, 1):
        say(f"[{number}/{len(launches)}] {target.label}: waiting up to {args.timeout:g} s")
        try:
            listing = list_tools(launch, args.timeout, partial(_show_page, target))
            snapshot = _record(snapshot, target, launch, listing)
        except BadReply as error:
            failed.append(target.label)
            first, *quoted = str(error).split("\n")
            for line in (f"{target.label} {first}", *(f"  {line}" for line in quoted)):
                complain(line)
    return snapshot, failed


def _client() -> Callable[[Launch, float, Callable[[int], None]], Listing]:
    try:
        from contextcap.mcp.client import list_tools
    except ImportError:
        raise UsageError(
            "talking to a server needs version 2 of the MCP SDK. Install it with: "
            'pip install "mcp>=2.4,<3" (the extra contextcap[mcp]). --from FILE works without it.'
        ) from None
    return list_tools


def _confirm(servers: int) -> None:
    if sys.stdin is None or not sys.stdin.isatty():
        raise UsageError(
            "nothing was started: there is no terminal to ask for confirmation. "
            "If you trust the servers above, run again with --yes."
        )
    show(f"Commands run with your rights. Go on with {counted(servers, 'server')}? [y/N] ")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UsageError("nothing was started")


def _show_page(target: Target, tools: int) -> None:
    say(f"{target.label}: {counted(tools, 'tool')} so far")


def _record(snapshot: Snapshot, target: Target, launch: Launch, listing: Listing) -> Snapshot:
    blank = target.blank_recording()
    snapshot, recording = with_listing(snapshot, blank, listing, launch.secrets)
    say(f"{target.label}: {counted(len(recording.tools), 'tool')}")
    return snapshot


def _save(location: Location, before: Snapshot, after: Snapshot) -> None:
    for name in sorted({r.name for r in before.recordings} - {r.name for r in after.recordings}):
        say(f"{name}: removed, since no config defines it now")
    data = after.to_bytes()
    if data == before.to_bytes():
        say(f"{SNAPSHOT_FILE} is up to date.")
    else:
        write_all(location, {SNAPSHOT_FILE: data})
        say(f"Wrote {SNAPSHOT_FILE}. Commit it; `contextcap report` shows what the tools cost.")
