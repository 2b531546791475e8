"""`contextcap agent-hook`: tells an agent, once, what its edit made worse.

The agent calls it before the edit too, so that it can tell the edit from the person's uncommitted
work. Most edits do not concern the context, so the gate is imported only when one does.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Sequence

from contextcap.agents.edit_hook import edit_hook_of
from contextcap.commands.surveying import surveyed
from contextcap.errors import UsageError
from contextcap.gate.options import Options
from contextcap.output import terminal
from contextcap.repo import Location, Repository
from contextcap.repo.cache import CacheFiles, digest
from contextcap.repo.git import decode, encode
from contextcap.repo.location import locate_file
from contextcap.repo.result_cache import cached
from contextcap.wording import printable, shortened

TYPE_CHECKING = False  # Importing typing would slow every edit.
if TYPE_CHECKING:
    from contextcap.results.check import Finding

_MAX_TOKENS = 149
# Names of entries in the cache.
_WATCHED = "the files that agents load"
_TOLD = "findings that agents were told of"
_BEFORE = "files that are about to be edited"

_FILES_KEPT = 20
_SESSIONS_KEPT = 50
_OPENING = "contextcap: this edit made the agent context worse. Repair it now."
# A finding's own advice includes raising the limit, which is for a person to decide.
_MAKE_ROOM = "Shorten it, or move text to a file that is read on demand. Do not raise the limit."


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

    if not files:
        return 0
    real_files = [os.path.realpath(file) for file in files]
    location = locate_file(real_files[0])
    if location.git is None:
        return 0  # Without HEAD, a new finding cannot be told from an old one.

    view = location.work_tree()
    watched = {os.path.normcase(location.on_disk(path)) for path in _watched(location, view)}
    context_files = [file for file in real_files if os.path.normcase(file) in watched]
    cache = CacheFiles(location)
    if hook.is_before_edit(call):
        if context_files:
            _keep_contents(cache, view, _paths(location, context_files))
    elif context_files or not all(map(os.path.exists, real_files)):
        before = _contents_before(location, cache, _paths(location, real_files))
        findings = _caused(location, view, before)
        if untold := _untold(cache, f"{args.agent} {hook.session(call)}", findings):
            terminal.emit_json(hook.reply(_message(untold)))
    return 0


def _paths(location: Location, files: Sequence[str]) -> list[str]:
    """The repository paths of those that are inside it."""
    return list(filter(None, map(location.path_of, files)))


def _keep_contents(cache: CacheFiles, view: Repository, paths: list[str]) -> None:
    kept = json.loads(cache.load(_BEFORE) or "{}")
    kept = dict(list(kept.items())[-_FILES_KEPT:])
    for path in paths:
        data = view.read_if_present(path)
        kept[path] = None if data is None else decode(data)
    cache.store(_BEFORE, json.dumps(kept).encode())


def _contents_before(
    location: Location, cache: CacheFiles, paths: list[str]
) -> dict[str, bytes | None]:
    """As the call before the edit found them. Without such a call, as they are staged."""
    kept = json.loads(cache.load(_BEFORE) or "{}")
    contents = {}
    for path in paths:
        if path not in kept:
            contents[path] = location.index().read_if_present(path)
        elif (text := kept.pop(path)) is not None:
            contents[path] = encode(text)
        else:
            contents[path] = None
    cache.store(_BEFORE, json.dumps(kept).encode())
    return contents


def _caused(location: Location, view: Repository, before: dict[str, bytes | None]) -> list[Finding]:
    """What is worse than at HEAD, and worse than it would be without this one edit."""
    findings = _new_findings(location, view)
    if not findings:
        return []
    earlier = _new_findings(location, view.edited(before))
    caused = []
    for finding in findings:
        same = next((old for old in earlier if _is_no_worse(finding, old)), None)
        if same is None:
            caused.append(finding)
        else:
            earlier.remove(same)
    return caused


def _is_no_worse(finding: Finding, old: Finding) -> bool:
    from contextcap.rules.rule import is_worse

    if finding.identity != old.identity or is_worse(finding.severity, old.severity):
        return False
    return all(size <= old.sizes.get(measure, 0) for measure, size in finding.sizes.items())


def _watched(location: Location, view: Repository) -> list[str]:
    """The files that a survey reads. Names do not show them, since any file can be imported."""

    def find() -> list[str]:
        with surveyed(location, Options(), view):
            return view.paths_read()

    return cached(CacheFiles(location), _WATCHED, view, find)


def _new_findings(location: Location, view: Repository) -> list[Finding]:
    """The errors and warnings that HEAD does not have."""
    from contextcap.commands.check import judge
    from contextcap.rules.rule import NOTE

    options = Options()
    if location.require_git("agent-hook").ask("rev-parse", "--verify", "--quiet", "HEAD"):
        # `baseline-loose` means that the edit made the context smaller.
        options = Options(base="HEAD", new_only=True, ignore=["baseline-loose"])
    with surveyed(location, options, view) as survey:
        result = judge(location, survey, options)
    return [finding for finding in result.findings if finding.severity != NOTE]


def _untold(cache: CacheFiles, session: str, findings: list[Finding]) -> list[Finding]:
    """Those that this session has not been told of. A repaired one is told again if it returns."""
    sessions: dict[str, list[str]] = json.loads(cache.load(_TOLD) or "{}")
    told = sessions.pop(session, [])
    sessions[session] = [_key(finding) for finding in findings]
    recent = dict(list(sessions.items())[-_SESSIONS_KEPT:])
    cache.store(_TOLD, json.dumps(recent).encode())
    return [finding for finding in findings if _key(finding) not in told]


def _key(finding: Finding) -> str:
    return digest(ascii((finding.identity, finding.severity)).encode())


def _message(findings: list[Finding]) -> str:
    """As many findings as fit, and at least the beginning of the first."""
    from contextcap.documents.tokens.counter import TokenCounter

    count = TokenCounter("cl100k_base")
    lines = [_line(finding) for finding in findings]
    shown = 1
    while shown < len(lines) and count(_joined(lines[: shown + 1], len(lines))) <= _MAX_TOKENS:
        shown += 1
    kept = lines[:shown]
    while count(_joined(kept, len(lines))) > _MAX_TOKENS:
        kept[0] = shortened(kept[0], len(kept[0]) * 9 // 10)
    return _joined(kept, len(lines))


def _line(finding: Finding) -> str:
    from contextcap.gate.findings import is_about_step, is_budget

    advice = _MAKE_ROOM if is_budget(finding.rule) or is_about_step(finding) else finding.help
    return printable(f"- {finding.path}:{finding.line}: {finding.message}. {advice}")


def _joined(lines: list[str], total: int) -> str:
    parts = [_OPENING, *lines]
    if total > len(lines):
        parts.append(f"{total - len(lines):,} more: `contextcap check --base HEAD --new-only`")
    return "\n".join(parts)
