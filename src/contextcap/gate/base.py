"""Finds the base commit, and judges findings against it."""

import re
import shlex
from collections.abc import Iterator

from contextcap.agents.comparison import Comparison
from contextcap.errors import UsageError
from contextcap.repository import Location
from contextcap.repository.git import Git
from contextcap.rules.model import SEVERITIES, Finding


def resolve_base(location: Location, ref: str) -> str:
    """Where HEAD left `ref`, so that later work on that branch is not charged to this change."""
    git = location.require_git("--base")
    commit = git.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not commit:
        raise UsageError(
            f"the base `{ref}` is not in this clone. Fetch it with: {_fetch_command(git, ref)}"
        )
    return git.ask("merge-base", commit, "HEAD") or commit


def _fetch_command(git: Git, ref: str) -> str:
    remotes = (git.ask("remote") or "origin").split()
    default = "origin" if "origin" in remotes else remotes[0]
    if re.search(r"[~^]", ref):
        steps = sum(int(step or 1) for step in re.findall(r"[~^](\d{0,6})", ref))
        return shlex.join(["git", "fetch", f"--deepen={max(steps, 1)}", default])
    if re.fullmatch(r"[0-9a-f]{40,64}", ref):
        return shlex.join(["git", "fetch", default, ref])
    remote, _, branch = ref.partition("/")
    if remote in remotes and branch:
        return shlex.join(["git", "fetch", remote, f"{branch}:refs/remotes/{ref}"])
    return shlex.join(["git", "fetch", default, f"{ref}:{ref}"])


def marked_new(
    findings: list[Finding], earlier: list[Finding], comparison: Comparison
) -> Iterator[Finding]:
    known: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in earlier:
        known.setdefault(finding.identity, []).append(finding)
    renames = comparison.renames
    for finding in findings:
        rule, place, subject = finding.identity
        place = comparison.old_directory(place) if finding.directory else renames.get(place, place)
        candidates = known.get((rule, place, renames.get(subject, subject)), [])
        is_new = not candidates or SEVERITIES.index(finding.severity) < SEVERITIES.index(
            candidates[0].severity
        )
        if not is_new and finding.directory is None:
            candidates.pop(0)
        yield finding._replace(is_new=is_new)
