import contextlib
import gc
import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from contextcap.agents.registry import AGENTS
from support import SHARED, Repo

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# A full garbage collection searches all that the tests have imported, and finds next to nothing.
gc.set_threshold(*gc.get_threshold()[:2], 100)


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Tests may run inside a Git hook or in GitHub Actions, and must see neither."""
    folder = tmp_path_factory.mktemp("environment")
    (folder / "gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n"
        '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n[gc]\nauto = 0\n'
        # Each commit would start one more process, and wait for the disk.
        "[maintenance]\nauto = false\n[core]\nfsync = none\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT")) or name.endswith("_COLOR"):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        # Git's sample hooks are most of what `git init` writes.
        for name in ("hooks", "info"):
            (folder / "template" / name).mkdir(parents=True)
        patch.setenv("GIT_TEMPLATE_DIR", str(folder / "template"))
        # Otherwise each process that a test starts would compile the whole package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture
def repo(tmp_path):
    """A Git repository with no commit yet."""
    return Repo.init(tmp_path / "repo")


@pytest.fixture
def unframed(monkeypatch):
    """For tests of arithmetic on totals, which must not change when an agent is measured anew."""
    for agent in AGENTS.values():
        monkeypatch.setattr(agent, "framing", lambda self, items, launch: 0)


def unpacker(folder):
    if not (SHARED / "corpus").is_dir():
        pytest.skip("the corpus is not in ../shared")

    def unpack(name):
        command = [sys.executable, SHARED / "corpus" / "unpack", folder, name]
        subprocess.run(command, check=True, capture_output=True)
        return Repo(folder / name)

    return unpack


@pytest.fixture
def corpus(tmp_path):
    """Gives a fresh, committed copy of one public repository's context files."""
    return unpacker(tmp_path / "corpus")


@pytest.fixture(scope="session")
def corpus_to_read(tmp_path_factory, worker_id):
    """Like `corpus`, for tests that change no file. All workers share a copy."""
    unpack = unpacker(tmp_path_factory.mktemp("corpus"))
    folder = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        folder = folder.parent

    def shared_copy(name):
        path = folder / f"corpus-{name}"
        if not path.exists():
            own = unpack(name).path
            with contextlib.suppress(OSError):  # Another worker was quicker.
                own.rename(path)
        return Repo(path)

    return shared_copy


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Puts an installer's record of contextcap ahead of the real one."""
    folder = tmp_path / "site" / "contextcap-1.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: contextcap\nVersion: 1\n")
    monkeypatch.syspath_prepend(folder.parent)

    def record(url, **details):
        (folder / "direct_url.json").write_text(json.dumps({"url": url, **details}))

    return record


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests also wait for servers and for timeouts."""
    return (yield) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.external)
    # Files with external tests take longest. Started last, one would leave the other workers idle.
    slow_files = {item.path for item in items if item.get_closest_marker("external")}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    """Otherwise the garbage collector would search all test modules again after most commands."""
    gc.freeze()


def pytest_unconfigure(config):
    """Says last of all what a missing ../shared left out. Under xdist, the controller does."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    skipped = reporter.stats.get("skipped", [])
    count = sum("not in ../shared" in report.longrepr[2] for report in skipped)
    if not count:
        return
    reporter.write_line(
        f"{count} of the tests did not run: they read a corpus of public repositories or the\n"
        "official SARIF and JUnit schemas from ../shared, which is not part of this project.\n"
        "tests/realistic/ checks the same behaviour on input of our own.",
        yellow=True,
    )
