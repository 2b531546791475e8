"""A result is worked out again if, and only if, something that it asked about has changed."""

import os

import pytest

from contextcap.documents import Library
from contextcap.documents.tokens.counter import TokenCounter
from contextcap.repo import locate
from contextcap.repo.cache import CacheFiles
from contextcap.repo.facts import FactCache
from contextcap.repo.result_cache import ResultCache

FILES = {"a.md": "one", "docs/b.md": "two", "src/main.py": ""}
WORK = {
    "read": lambda files: (files.read_if_present("a.md") or b"").decode(),
    "missing": lambda files: files.exists("docs/new"),
    "named": lambda files: files.named("Lib/x.ts"),
    "start": lambda files: list(files.may_start_in([".", "docs"], "src/a.py")),
    "children": lambda files: files.children("src"),
    "ignored": lambda files: files.is_ignored("docs/c.md"),
}


def run(repo, keys=WORK, edits=None):
    """The keys of the work that had to be done. Each result is held to that of a fresh view."""
    location = locate(str(repo.path))
    cache, files = ResultCache(CacheFiles(location), "test"), location.work_tree()
    if edits:
        cache.get("first", files, lambda: None)
        files = files.edited(edits)
    done = []
    for key in keys:
        WORK[key](files)  # What the view remembers from this must not hide a dependency.
        result = cache.get(key, files, lambda key=key: done.append(key) or WORK[key](files))
        assert result == WORK[key](files.fresh())
    cache.save()
    return done


@pytest.mark.parametrize(
    ("written", "redone"),
    [
        ({"a.md": "eno"}, ["read"]),
        ({"docs/b.md": "edited", "docs/other.md": "", "lib/y.ts": ""}, []),
        ({"old/docs/new": "", "old/src/a.py": ""}, []),
        ({"docs/new": ""}, ["missing"]),
        ({"docs/new/deep/file": ""}, ["missing"]),
        ({"web/lib/X.ts": ""}, ["named"]),
        ({"docs/src/b.py": ""}, ["start"]),
        ({"src/other.py": ""}, ["children"]),
        ({"docs/.gitignore": "c.md"}, ["ignored"]),
    ],
)
def test_only_the_work_that_a_change_touches_is_redone(repo, written, redone):
    repo.write(FILES).commit()
    assert run(repo) == list(WORK)
    assert run(repo.write(written)) == redone
    assert run(repo) == []
    repo.git("clean", "-fd")
    repo.git("checkout", ".")
    assert run(repo) == redone


def test_a_tracked_file_that_leaves_the_disk_and_comes_back_is_seen(repo):
    repo.write(FILES).commit()
    os.unlink(repo.path / "a.md")
    run(repo)
    assert run(repo.write(FILES)) == ["read"]


def test_work_that_a_run_leaves_out_is_kept_only_if_it_is_still_true(repo):
    run(repo.write(FILES))
    assert run(repo.write({"a.md": "edited", "docs/new": ""}), ["read"]) == ["read"]
    assert run(repo) == ["missing"]


def test_another_view_uses_the_results_and_does_not_replace_them(repo):
    run(repo.write(FILES))
    assert run(repo, edits={"a.md": None, "docs/new": b""}) == ["read", "missing"]
    assert run(repo) == []


def test_work_depends_on_all_that_its_cached_parts_asked(repo):
    def whole():
        location = locate(str(repo.path))
        files, done = location.work_tree(), []
        outer, parts = (ResultCache(CacheFiles(location), name) for name in ("outer", "test"))

        def work():
            done.append(True)
            files.read("docs/b.md")
            return [parts.get(key, files, lambda key=key: WORK[key](files)) for key in WORK]

        outer.get("", files, work)
        assert {("read", "a.md"), ("kind", "docs/new")} <= files.observations.keys()
        outer.save()
        return bool(done)

    run(repo.write(FILES))
    assert whole()
    assert not whole()
    for path in ("a.md", "docs/new", "lib/x.ts", "src/other.py"):
        repo.write({path: "changed"})
        assert whole()
        run(repo)
        repo.write({"docs/b.md": path})
        assert whole()


def test_work_on_a_document_follows_its_text_its_inputs_and_what_else_it_opens(repo):
    def derived(suffix=""):
        location = locate(str(repo.path))
        cache = FactCache(CacheFiles(location))
        library = Library(location.work_tree(), TokenCounter("chars"), cache)
        own, _ = library.open("a.md"), library.open("docs/b.md")
        texts = library.derive(
            own, "texts", suffix, lambda: own.text + library.open("docs/b.md").text + suffix
        )
        cache.save()
        return texts

    repo.write(FILES)
    assert (derived(), derived("!")) == ("onetwo", "onetwo!")
    repo.write({"a.md": "1"})
    assert derived() == "1two"
    repo.write({"docs/b.md": "2"})
    assert derived() == "12"
