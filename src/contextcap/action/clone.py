"""The job's clone: makes it readable, checks that it holds the change, and finds the base in it.

A check never uses the network. The Action does, since actions/checkout fetches as little as it can.
"""

from __future__ import annotations

import base64
import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from contextcap.action.github import Event, annotate
from contextcap.errors import UsageError
from contextcap.repo import Location
from contextcap.repo.git import Git, GitError

_DEEPENINGS = ("--deepen=50", "--deepen=500", "--deepen=5000", "--unshallow")
_QUIETLY = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
_SUBMODULE_MODE = "160000"
_TIMEOUT_SECONDS = 600


@contextlib.contextmanager
def safe_directory(directory: str) -> Iterator[None]:
    """Lets Git open the job's checkout when another user owns it, as in a `container:` job.

    actions/checkout marks it safe only for its own step. Git before 2.38 ignores `safe.directory`
    on the command line, so this process gets a global config of ours, which includes the user's.
    """
    checkout = _checkout_in_workspace(directory)
    if checkout is None:
        yield
        return
    lines = ["[include]"]
    lines += [f"path = {_quoted(file)}" for file in _global_configs()]
    lines += ["[safe]", f"directory = {_quoted(checkout)}", ""]
    before = os.environ.get("GIT_CONFIG_GLOBAL")
    with tempfile.TemporaryDirectory(dir=os.environ.get("RUNNER_TEMP")) as folder:
        config = Path(folder, "gitconfig").absolute()
        config.write_bytes(os.fsencode("\n".join(lines)))
        os.environ["GIT_CONFIG_GLOBAL"] = str(config)
        try:
            yield
        finally:
            del os.environ["GIT_CONFIG_GLOBAL"]
            if before is not None:
                os.environ["GIT_CONFIG_GLOBAL"] = before


def require_change(location: Location, event: Event) -> None:
    """Some events check out the default branch, whose verdict says nothing about the change."""
    if location.git is None:
        return
    clone = Clone(location, token="")
    if event.name == "pull_request_target" and not event.field("pull_request.merged"):
        if not clone.holds(event.field("pull_request.head.sha")):
            raise UsageError(
                "the checkout does not hold this pull request: under `pull_request_target` it is "
                "the default branch. Run on `pull_request`, which works for forks too."
            )
    elif _is_about_another_commit(clone, event):
        annotate(
            "warning",
            f"under `{event.name}` the checkout is the default branch, so this verdict is not "
            "about the change that started the run. Give actions/checkout a `ref`.",
        )


def fetch_files_on_demand(location: Location, token: str) -> None:
    """Has a read fetch what a sparse checkout lacks: actions/checkout does not fetch it."""
    git = location.git
    if git is None:
        return
    clone = Clone(location, token)
    if not clone.is_partial():
        return
    likely = clone.likely_context()

    def fetch(object_id: str) -> None:
        # The first request also takes the likely context files, which saves a request for each.
        wanted = [object_id, *likely]
        likely.clear()
        try:
            clone.fetch_objects(wanted)
        except GitError as error:
            git.fetch_missing = None
            annotate("warning", f"cannot fetch the files that this clone lacks: {error}")

    git.fetch_missing = fetch


def named_base(clone: Clone, revision: str) -> str:
    """The commit to compare with, for a branch, a tag, a commit id or a form like `HEAD~2`."""
    name, *_ = re.split(r"[~^]", revision)
    try:
        commit = clone.ensure(name)
        if name != revision:
            commit = clone.deepen_to(commit + revision.removeprefix(name), commit)
        return clone.fork_point(commit)
    except GitError as error:
        raise UsageError(f"cannot find the base `{revision}`: {error}") from error


def is_about_change(event: Event) -> bool:
    """Whether the event is a pull request, a merge group or a push. Others have no base."""
    is_proposed = event.field("pull_request") or event.field("merge_group.base_sha")
    return bool(is_proposed) or event.name == "push"


def event_base(clone: Clone, event: Event) -> str | None:
    """For an event that is about a change. None for a repository's first push."""
    if event.field("pull_request"):
        return _pull_request_base(clone, event)
    if queued_on := event.field("merge_group.base_sha"):
        return clone.ensure(queued_on)
    return _push_base(clone, event)


class Clone:
    def __init__(self, location: Location, token: str) -> None:
        self._git = location.require_git("a base")
        self._root = location.root
        self._token = token

    def commit(self, revision: str) -> str | None:
        """The commit's id, if the clone has it."""
        wanted = f"{revision}^{{commit}}"
        return self._git.ask("rev-parse", "--verify", "--quiet", "--end-of-options", wanted)

    def parents(self) -> list[str]:
        """HEAD's parents, from the raw commit: a shallow clone hides them from other commands."""
        header = self._git.run("cat-file", "commit", "HEAD").partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def ensure(self, revision: str) -> str:
        """The id of a commit, branch or tag, which is fetched if the clone lacks it."""
        if known := self.commit(revision):
            return known
        # With --depth, a full clone would become shallow for the steps that follow.
        depth = ["--depth=1"] if self._git.is_shallow() else []
        self._fetch(*depth, wanted=revision.removeprefix("origin/"))
        return self._git.run("rev-parse", "--verify", "FETCH_HEAD^{commit}").strip()

    def branch_tip(self, branch: str) -> str:
        """The server is asked first: a runner that keeps its workspace can hold an old tip."""
        try:
            tip = self._tip_on_server(branch)
        except GitError:
            tip = self.commit(f"refs/remotes/origin/{branch}")
            if not tip:
                raise
        if tip is None:
            raise GitError(f"origin has no branch `{branch}`")
        return self.ensure(tip)

    def fork_point(self, commit: str) -> str:
        """Where HEAD left the history of `commit`, which is fetched as far back as that takes."""
        for deepening in _DEEPENINGS:
            if self._git.ask("merge-base", commit, "HEAD") or not self._git.is_shallow():
                break
            self._fetch(deepening, wanted=commit)
        return self._git.ask("merge-base", commit, "HEAD") or commit

    def has_merged(self, branch: str, since: str) -> bool:
        """Whether HEAD has commits of `branch` that the commit `since` lacks."""
        fork = self.fork_point(self.branch_tip(branch))
        return self._is_ancestor(fork, "HEAD") and not self._is_ancestor(fork, self.ensure(since))

    def deepen_to(self, revision: str, start: str) -> str:
        """Fetches history behind `start` until a revision such as `HEAD~3` resolves."""
        for deepening in _DEEPENINGS:
            if self.commit(revision) or not self._git.is_shallow():
                break
            self._fetch(deepening, wanted=start)
        if found := self.commit(revision):
            return found
        raise GitError("the history has no such commit")

    def fetch_changed_files(self, commit: str) -> None:
        """A partial clone lacks the old contents of changed files. A diff makes Git fetch them."""
        if self.is_partial():
            self._online("diff", "--shortstat", "--no-ext-diff", "--no-textconv", commit, "HEAD")

    def is_partial(self) -> bool:
        return self._git.ask("config", "--type=bool", "remote.origin.promisor") == "true"

    def likely_context(self) -> list[str]:
        """The objects of the Markdown and hidden files that a sparse checkout left out."""
        objects = set()
        for record in self._git.run("ls-files", "-z", "-t", "--stage").split("\0")[:-1]:
            details, _, path = record.partition("\t")
            tag, mode, object_id, _ = details.split()
            is_likely = path.endswith(".md") or "/." in f"/{path}"
            if tag == "S" and mode != _SUBMODULE_MODE and is_likely:
                objects.add(object_id)
        return sorted(objects)

    def fetch_objects(self, objects: list[str]) -> None:
        # Without `noop`, the server assumes that we have the files of every commit that we have.
        flags = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_QUIETLY, "--filter=blob:none")
        lines = "".join(f"{object_id}\n" for object_id in objects)
        self._online(*flags, "--no-write-fetch-head", "--stdin", "origin", lines=lines)

    def holds(self, commit: str) -> bool:
        """Whether HEAD is this commit or comes after it."""
        return commit in self.parents() or self._is_ancestor(commit, "HEAD")

    def _tip_on_server(self, branch: str) -> str | None:
        wanted = f"refs/heads/{branch}"
        for line in self._online("ls-remote", "origin", wanted).split("\n"):
            commit, _, ref = line.partition("\t")
            if ref == wanted:
                return commit
        return None

    def _is_ancestor(self, commit: str, of: str) -> bool:
        return self._git.ask("merge-base", "--is-ancestor", commit, of) is not None

    def _fetch(self, *options: str, wanted: str) -> None:
        self._online("fetch", *_QUIETLY, *options, "--", "origin", wanted)

    def _online(self, *arguments: str, lines: str = "") -> str:
        environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"} | self._credentials()
        git = Git(self._root, environment, online=True)
        return git.run(*arguments, stdin=lines, timeout=_TIMEOUT_SECONDS)

    def _credentials(self) -> dict[str, str]:
        """Variables that give Git the token, for GitHub's server only and without a file."""
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/") + "/"
        origin = self._git.ask("remote", "get-url", "origin") or server
        # GitHub rejects a request that has two Authorization headers.
        headers = self._git.ask("config", "--get-urlmatch", "http.extraheader", origin) or ""
        if not self._token or "authorization:" in headers.lower():
            return {}
        login = base64.b64encode(f"x-access-token:{self._token}".encode()).decode()
        index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        return {
            "GIT_CONFIG_COUNT": str(index + 1),
            f"GIT_CONFIG_KEY_{index}": f"http.{server}.extraheader",
            f"GIT_CONFIG_VALUE_{index}": f"Authorization: Basic {login}",
        }


def _pull_request_base(clone: Clone, event: Event) -> str:
    head = clone.commit("HEAD")
    parents = clone.parents()
    proposed = event.field("pull_request.head.sha")
    is_default_checkout = event.name == "pull_request" and head == event.commit != proposed
    # HEAD is GitHub's test merge. Its first parent is exact, while the payload's base can be stale.
    if len(parents) == 2 and (parents[1] == proposed or is_default_checkout):
        return clone.ensure(parents[0])
    try:
        return clone.fork_point(clone.branch_tip(event.field("pull_request.base.ref")))
    except GitError:
        if not (recorded := event.field("pull_request.base.sha")):
            raise
        return clone.fork_point(clone.ensure(recorded))


def _push_base(clone: Clone, event: Event) -> str | None:
    before = event.field("before")
    default = event.field("repository.default_branch")
    is_new = not before.strip("0")  # A new branch comes from a commit id of zeros.
    if not default or event.field("ref") == f"refs/heads/{default}":
        return None if is_new else clone.ensure(before)
    # After a rebase or a merge, `before` would blame this branch for the default branch's growth.
    if not is_new and not event.field("forced") and not _has_merged(clone, default, before):
        with contextlib.suppress(GitError):
            return clone.ensure(before)
    return clone.fork_point(clone.branch_tip(default))


def _has_merged(clone: Clone, default: str, before: str) -> bool:
    try:
        return clone.has_merged(default, since=before)
    except GitError:  # The clone may have `before` even if it cannot fetch the default branch.
        return False


def _is_about_another_commit(clone: Clone, event: Event) -> bool:
    if started_by := event.field("workflow_run.head_sha"):
        return clone.commit("HEAD") == event.commit and not clone.holds(started_by)
    return bool(event.field("issue.pull_request")) and clone.commit("HEAD") == event.commit


def _checkout_in_workspace(directory: str) -> Path | None:
    if not os.environ.get("GITHUB_WORKSPACE"):
        return None
    workspace = Path(os.environ["GITHUB_WORKSPACE"]).resolve()
    start = Path(directory).resolve()
    for folder in (start, *start.parents):
        if folder.is_relative_to(workspace) and (folder / ".git").exists():
            return folder
    return None


def _global_configs() -> list[Path]:
    """The files that Git would have read. It skips an included file that does not exist."""
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(chosen).absolute()]
    home = Path(os.environ.get("HOME") or os.path.expanduser("~"))
    configs = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [configs / "git" / "config", home / ".gitconfig"]


def _quoted(path: Path) -> str:
    escaped = path.as_posix().replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
