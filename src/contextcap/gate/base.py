"""Finds the base commit, and says how to fetch one that is missing."""

import re
import shlex
from typing import NamedTuple

from contextcap.errors import UnreadableFile, UsageError
from contextcap.gate.options import Options
from contextcap.repo import Location, Repository
from contextcap.repo.git import Git


class Base(NamedTuple):
    ref: str
    commit: str
    repository: Repository


def open_base(location: Location | None, options: Options) -> Base | None:
    if options.new_only and options.base is None:
        raise UsageError(
            "--new-only needs something to compare with: add `--base origin/main` for a branch, or "
            "`--base HEAD` for the next commit"
        )
    if location is None or options.base is None:
        return None
    commit = _fork_point(location, options.base)
    return Base(options.base, commit, location.commit(commit))


def commit_named(git: Git, ref: str) -> str:
    commit = _commit(git, ref)
    if not commit:
        git.require_recent()
        raise UsageError(_unknown(git, ref))
    return commit


def _fork_point(location: Location, ref: str) -> str:
    """Where HEAD left `ref`, so that later work on that branch is not charged to this change."""
    git = location.require_git("--base")
    commit = commit_named(git, ref)
    # During a merge, the files already hold the work of both parents.
    parents = ["HEAD"]
    if merged := _commit(git, "MERGE_HEAD"):
        parents.append(merged)
    if ancestor := git.ask("merge-base", commit, *parents):
        commit = ancestor
    elif not commit.startswith(ref) and _may_have_moved_on(git, commit):
        raise UsageError(
            f"this shallow clone does not show where HEAD left `{ref}`, and comparing with its "
            "newest commit could hide growth. Fetch the history with: git fetch --unshallow"
        )
    if git.ask("ls-tree", "-r", "-d", commit) is None:
        raise _incomplete(commit)
    return commit


def _may_have_moved_on(git: Git, commit: str) -> bool:
    """A pull request's merge commit names its base as a parent, even where the history is cut."""
    if not git.is_shallow():
        return False
    return f"\nparent {commit}\n" not in (git.ask("cat-file", "commit", "HEAD") or "")


def require_objects(base: Base, head: Repository) -> None:
    """A file that a partial clone lacks would count as empty, and all of it as growth."""
    if not_fetched(base.repository) - not_fetched(head):
        raise _incomplete(base.commit)


def not_fetched(repository: Repository) -> set[str]:
    return {
        path
        for (_, path), answer in repository.observations.items()
        if isinstance(answer, UnreadableFile) and "partial clone" in str(answer)
    }


def _incomplete(commit: str) -> UsageError:
    return UsageError(
        "this partial clone lacks files of the base, and contextcap never fetches. Have Git fetch "
        f"them with: git diff --shortstat {commit}"
    )


def _commit(git: Git, ref: str) -> str | None:
    found = git.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return found if found and found.isalnum() else None


def _unknown(git: Git, ref: str) -> str:
    name = re.split(r"[~^]", ref)[0]
    is_known = bool(_commit(git, name))
    is_shallow = git.is_shallow()
    if name == "HEAD" and not is_known:
        return f"the base `{ref}` does not exist, as this branch has no commit yet"
    if is_known and not is_shallow:
        return f"the base `{ref}` does not exist: the history of {name} has no such commit"
    if not is_known and (
        name.startswith(("-", "+")) or git.ask("check-ref-format", "--allow-onelevel", name) is None
    ):
        return f"the base `{ref}` is not the name of a branch, a tag or a commit"
    remotes = (git.ask("remote") or "origin").split()
    remote = "origin" if "origin" in remotes else remotes[0]
    if is_known:
        steps = sum(int(step or 1) for step in re.findall(r"[~^](\d{0,6})", ref))
        arguments = [f"--deepen={max(steps, 1)}", remote]
    else:
        arguments = _source(name, remote, remotes)
        if is_shallow:  # Without the history, there is no telling where HEAD left the base.
            arguments.insert(0, "--unshallow")
    tracking = f"{remote}/{ref}"
    advice = f"Use `--base {tracking}`, or fetch" if _commit(git, tracking) else "Fetch"
    command = shlex.join(["git", "fetch", *arguments])
    return f"the base `{ref}` is not in this clone. {advice} it with: {command}"


def _source(name: str, remote: str, remotes: list[str]) -> list[str]:
    """The remote and the refspec after which Git knows `name`."""
    if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name):
        return [remote, name]
    if re.fullmatch(r"[0-9a-f]{7,}", name):  # A server does not look up a shortened id.
        return [remote, f"+refs/heads/*:refs/remotes/{remote}/*"]
    tracking = re.sub(r"^(refs/)?remotes/", "", name)
    owner, _, branch = tracking.partition("/")
    if owner in remotes:
        return [owner, f"{branch or 'HEAD'}:refs/remotes/{owner}/{branch or 'HEAD'}"]
    if re.match(r"v?\d+(\.\d|$)", name) and not name.endswith(".x"):
        return [remote, "tag", name]
    return [remote, f"{name}:{name}"]
