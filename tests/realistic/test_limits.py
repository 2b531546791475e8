"""Input past a limit is refused quickly, and odd input below the limits is simply measured."""

import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory cap"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]

MIB = 1024 * 1024
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def capped(repo, *arguments):
    """Runs a check with 900 MB of new data and 60 seconds of CPU, far less than a blow-up takes.

    It runs in a fork, which need not load the code and the vocabulary again.
    """
    import resource

    def apply_caps():
        inherited_kib = re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        data = int(inherited_kib) * 1024 + 900 * MIB
        resource.setrlimit(resource.RLIMIT_DATA, (data, data))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), apply_caps) as fork:
        return fork.submit(repo.run, "check", "--no-cache", *arguments).result()


def rule(frontmatter):
    return {".claude/rules/a.md": f"---\n{frontmatter}\n---\nx"}


PAST_A_LIMIT = {
    "file size": ({"CLAUDE.md": "x" * (4 * MIB + 1)}, 1, "is larger than 4 MiB"),
    "import size": ({"CLAUDE.md": "@a.md", "a.md": "x" * (4 * MIB + 1)}, 1, "is larger than 4 MiB"),
    "markdown nesting": ({"CLAUDE.md": ">" * MIB}, 1, "more than 256 levels"),
    "yaml aliases": (rule(ALIASES), 1, "once aliases expand"),
    "yaml recursion": (rule("a: &a [*a]"), 1, "once aliases expand"),
    "yaml nesting": (rule("a: " + "[" * 100_000), 1, "nested more than 64 levels"),
    "config aliases": ({".contextcap.yaml": ALIASES}, 2, "once aliases expand"),
    "settings nesting": ({".claude/settings.json": "[" * 100_000}, 1, "nested more than 64 levels"),
    "brace expansion": (rule(f"paths: '{'{a,b}' * 40}'"), 1, "more than 1,000 patterns"),
    "range expansion": (rule("paths: '{1..999999999999}'"), 1, "more than 1,000 patterns"),
    "pattern length": (rule(f"paths: '{'*a' * 600}'"), 1, "longer than 1,024 characters"),
    "excluded patterns": (
        {".claude/settings.json": '{"claudeMdExcludes": ["**/{1..9999}"]}'},
        1,
        "more than 1,000 patterns",
    ),
    "import fan-out": (
        {"GEMINI.md": "@./1.md " * 30, "5.md": "x"}
        | {f"{n}.md": f"@./{n + 1}.md " * 30 for n in range(1, 5)},
        1,
        "more than 5,000 imports",
    ),
    "mentions": ({"CLAUDE.md": "@a.md " * 500_000}, 1, "more than 10,000 @"),
    "folder depth": ({".claude/rules/" + "d/" * 70 + "a.md": "x"}, 3, "more than 64 deep"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_past_a_limit_is_never_a_pass(repo, case):
    files, code, cause = PAST_A_LIMIT[case]
    run = capped(repo.write(files))
    assert run.code == code, run.err
    assert cause in run.out + run.err


def test_an_import_past_a_limit_is_one_finding_and_passes_no_hook(repo):
    repo.write({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "x" * (4 * MIB + 1)})
    assert repo.findings() == [("import-missing", "error", "CLAUDE.md", 1)]
    without = repo.findings("--agent", "claude", "--ignore", "import-*")
    assert without == [("file-unreadable", "error", "AGENTS.md", 1)]


def test_the_size_limit_holds_for_the_index_too(repo):
    repo.write({"CLAUDE.md": "x" * (4 * MIB + 1), "p/CLAUDE.md": "@gone.md"}).git("add", ".")
    assert [finding[0] for finding in repo.findings("--staged")] == [
        "file-unreadable",
        "import-missing",
    ]


RUNS = [
    "x",
    " ",
    "\t",
    "\n",
    "@",
    "`",
    "`a``",
    ">",
    "*a ",
    "[",
    "<!--",
    "語",
    "|",
    "---\n",
    "<!-- contextcap: ignore a -->\n",
]


@pytest.mark.parametrize("unit", RUNS)
def test_a_long_run_is_measured(repo, unit):
    text = unit * (MIB // len(unit.encode())) + "end"
    run = capped(repo.write({"CLAUDE.md": text, "GEMINI.md": text}), "--format", "json")
    assert (run.code, run.err) == (1, "")
    assert run.json["status"] != "healthy" or run.json["findings"]


def test_many_wildcards_do_not_backtrack(repo):
    folder = "/".join(["a" * 60] * 8)
    pattern = "**/" * 20 + "*a" * 30 + "b"
    repo.write({".contextcap.yaml": f"exclude: ['{pattern}']", f"{folder}/CLAUDE.md": "@gone.md"})
    assert "gone.md does not exist" in capped(repo).out
