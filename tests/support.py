"""Real repositories to test in, and ways to run contextcap on them."""

import contextlib
import functools
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import jsonschema
import pytest

from contextcap.cli import main
from contextcap.config.schema import load_schema

PROJECT = Path(__file__).resolve().parent.parent
SHARED = PROJECT.parent / "shared"

needs_symlinks = pytest.mark.skipif(os.name == "nt", reason="needs POSIX symlinks")
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX file names and signals")


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def unavailable(reason):
    """Skips a test that lacks a tool, except where CONTEXTCAP_TEST_EVERYTHING forbids that."""
    if os.environ.get("CONTEXTCAP_TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason)


def assert_valid(document, schema_name):
    """Against one of the schemas that we ship."""
    _validator(schema_name).validate(document)


@functools.cache
def _validator(schema_name):
    """`jsonschema.validate` checks the schema anew each time, which outlasts most tests."""
    schema = load_schema(schema_name)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def words(count):
    """Text of exactly `count` cl100k_base tokens that repeats no passage."""
    return "a" + " a" * (count - 1)


def count_with_toktok(text, encoding):
    """By a tokenizer that shares no code, pattern or vocabulary file with the product."""
    (count,) = pytest.importorskip("toktok").batch_count([text], encoding, 1)
    return count


def file_items(load):
    """A load's items without the framing."""
    return [item for item in load["items"] if item["kind"] != "framing"]


def content_tokens(load):
    """A load's startup tokens without the framing."""
    return sum(item["tokens"] for item in file_items(load) if item["when"] == "startup")


def skill(name, description="Does one thing.", body="1. Run `make test`.\n"):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}"


@functools.cache
def _new_git_directory():
    """The folders and files that `git init` makes. Writing them again is quicker than Git."""
    with tempfile.TemporaryDirectory() as root:
        Repo(root).git("init", "-q", "-b", "main")
        found = {path.relative_to(root): path for path in sorted(Path(root, ".git").rglob("*"))}
        folders = [name for name, path in found.items() if path.is_dir()]
        files = {name: path.read_bytes() for name, path in found.items() if path.is_file()}
    return folders, files


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path):
        repo = cls(path)
        if (repo.path / ".git").exists():  # As `git init` does, it leaves a repository as it is.
            return repo
        folders, files = _new_git_directory()
        (repo.path / ".git").mkdir(parents=True)
        for name in folders:
            (repo.path / name).mkdir()
        return repo.write(files)

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def link(self, name, target):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).symlink_to(target)
        return self

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode().strip()

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, cwd="."):
        """In this process, which loads the vocabulary once for all tests."""
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.path / cwd),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            code = main([str(argument) for argument in arguments])
        return Run(code, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, env=None, **options):
        """In a process of its own."""
        done = subprocess.run(
            [sys.executable, "-m", "contextcap", *map(str, arguments)],
            cwd=self.path,
            env=os.environ | (env or {}),
            capture_output=True,
            check=False,
            **options,
        )
        return Run(done.returncode, done.stdout.decode(), done.stderr.decode())

    def check(self, *arguments):
        run = self.run("check", "--format", "json", *arguments)
        assert run.code in (0, 1), run.err
        return run.json

    def findings(self, *arguments):
        """Each finding as (rule, severity, path, line)."""
        findings = self.check(*arguments)["findings"]
        return [(f["rule"], f["severity"], f["path"], f["line"]) for f in findings]

    def messages(self, *arguments):
        """Like `findings`, with those of one file's growth joined as a person sees them."""
        (run,) = self.run("check", "--format", "sarif", *arguments).json["runs"]
        rows = []
        for result in run["results"]:
            place = result["locations"][0]["physicalLocation"]
            path, line = place["artifactLocation"]["uri"], place["region"]["startLine"]
            rows.append((result["ruleId"], result["level"], path, line))
        return rows

    def load(self, agent="claude", directory=".", *arguments):
        loads = self.check(*arguments)["loads"]
        (load,) = (x for x in loads if (x["agent"], x["directory"]) == (agent, directory))
        return load

    def startup(self, agent="claude", directory=".", *arguments):
        """Each startup item but the framing, as (kind, path)."""
        items = self.items(agent, directory, *arguments)
        return [(item["kind"], item["path"]) for item in items if item["when"] == "startup"]

    def items(self, agent="claude", directory=".", *arguments):
        return file_items(self.load(agent, directory, *arguments))
