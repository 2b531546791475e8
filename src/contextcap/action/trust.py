"""Lets Git open the job's own checkout where another user owns it, as in a `container:` job.

actions/checkout marks it safe only in a config that ends with its own step.
"""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def trusting(directory: str) -> Iterator[None]:
    """The repository that holds `directory`, if it is in the workspace, and only in this process.

    Git before 2.38 takes `safe.directory` from no flag, so it gets a global config of ours, which
    includes the user's.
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
    """Those that Git would have read. It skips an included file that does not exist."""
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(chosen).absolute()]
    home = Path(os.environ.get("HOME") or os.path.expanduser("~"))
    configs = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [configs / "git" / "config", home / ".gitconfig"]


def _quoted(path: Path) -> str:
    escaped = path.as_posix().replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
