import textwrap

import pytest
import yaml

HOOKS = ".pre-commit-config.yaml"
INIT = ("init", "--no-workflow", "--repo", "https://example.invalid/c.git", "--rev", "v1")
ENTRY = {"repo": "https://example.invalid/c.git", "rev": "v1", "hooks": [{"id": "contextcap"}]}
OURS = "- repo: https://example.invalid/c.git\n  rev: v1\n  hooks:\n  - id: contextcap\n"
INDENTED = (
    "  - repo: https://example.invalid/c.git\n    rev: v1\n    hooks:\n      - id: contextcap\n"
)
WIDE = "-   repo: https://example.invalid/c.git\n    rev: v1\n    hooks:\n    -   id: contextcap\n"
FLOW = '{"repo": "https://example.invalid/c.git", "rev": "v1", "hooks": [{"id": "contextcap"}]}'
META = "- repo: meta  # Ours, né ici 🙂\n  hooks:\n  - id: identity\n"

# The text before the addition, the addition, and the text after it.
LAYOUTS = {
    "empty": ("", f"repos:\n{INDENTED}", ""),
    "comments": ("# contextcap, one day", f"\nrepos:\n{INDENTED}", ""),
    "only a marker": ("---\n", f"repos:\n{INDENTED}", ""),
    "parted": (f"repos:\n{META}\n{META}", f"\n{OURS}", ""),
    "no repos": ("fail_fast: true\n", f"repos:\n{INDENTED}", ""),
    "null": ("repos:  # None yet", "\n" + INDENTED.rstrip(), "\nfail_fast: true\n"),
    "flush": (f"repos:\n{META}", OURS, ""),
    "no final newline": (f"repos:\n{META.rstrip()}", f"\n{OURS}", ""),
    "indented": ("repos:\n  - repo: meta\n    hooks:\n      - id: identity\n", INDENTED, ""),
    "wide": ("repos:\n-   repo: meta\n    hooks:\n    -   id: identity\n", WIDE, ""),
    "later keys": (f"repos:\n{META}  # - id: other\n", OURS, "\n# The service\nci:\n  skip: []\n"),
    "indented, later keys": ("repos:\n  - {repo: meta, hooks: []}\n", INDENTED, "ci: {}\n"),
    "markers": (f"---\nrepos:\n{META}", OURS, "...\n"),
    "anchors": (f"x: &x [a]\nrepos: &all\n{META}    args: *x\n", OURS, ""),
    "block scalar": (f"repos:\n{META}    exclude: |\n      a\n      # b\n", OURS, "\n"),
    "trailing blanks": ("repos: \t\n- repo: meta\t\n  hooks:  \n  - id: identity \n", OURS, "\t\n"),
    "flow": ("repos: [{repo: meta, hooks: []}", f", {FLOW}", ",  # Ours\n]\n"),
    "json": ('{"repos": [', FLOW, "]}"),
    "lookalike": (f"repos:\n{META}  - id: contextcapital\n", OURS, ""),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_entry_is_added(repo, layout):
    before, addition, after = LAYOUTS[layout]
    run = repo.write({HOOKS: before + after}).run(*INIT)
    assert (run.err, repo.read(HOOKS)) == ("", before + addition + after)
    assert yaml.safe_load(repo.read(HOOKS).replace("\t", " "))["repos"][-1] == ENTRY
    assert "Nothing to change.\n" in repo.run(*INIT).out


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_inside_an_empty_list_stay(repo, newline):
    before = "repos: [  # None yet\n  # {repo: meta, hooks: []},\n]  # Soon\nci: {}\n"
    after = f"repos:  # None yet\n  # {{repo: meta, hooks: []}},\n  # Soon\n{INDENTED}ci: {{}}\n"
    repo.write({HOOKS: before.replace("\n", newline)}).run(*INIT)
    assert repo.read(HOOKS) == after.replace("\n", newline)


def test_an_empty_flow_list_becomes_a_block(repo):
    repo.write({HOOKS: "repos: []  # None yet\nci: {}\n"}).run(*INIT)
    assert repo.read(HOOKS) == f"repos:  # None yet\n{INDENTED}ci: {{}}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encoding_and_line_endings_are_kept(repo, encoding, newline):
    def saved(text):
        return text.replace(" 🙂", "").replace("\n", newline).encode(encoding)

    repo.write({HOOKS: saved(f"repos:\n{META}\nci: {{}}\n")}).run(*INIT)
    assert (repo.path / HOOKS).read_bytes() == saved(f"repos:\n{META}{OURS}\nci: {{}}\n")


def test_mixed_line_endings_are_kept(repo):
    repo.write({HOOKS: f"repos:\r\n{META}"}).run(*INIT)
    assert repo.read(HOOKS) == f"repos:\r\n{META}{OURS}"


@pytest.mark.parametrize("hook", ["id: contextcap-tokens", "{id: size, entry: contextcap check}"])
def test_a_hook_that_is_there_is_enough(repo, hook):
    text = f"repos:\n{META}  - {hook}\n"
    repo.write({HOOKS: text}).run(*INIT)
    assert repo.read(HOOKS) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("repos:\n- a\n b: [\n", "line 3: "),
        (META, "expected a list under `repos:`"),
        ("repos: 3\n", "expected a list under `repos:`"),
        ("x: &x [{repo: meta}]\nrepos: *x\n", "cannot add to safely"),
        (b"\x00\x01\x02", "it is binary"),
        (b"# \xc3\xa9 \xff\n", "not valid UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_gets_lines_to_paste(repo, content, cause):
    before = (repo.write({HOOKS: content}).path / HOOKS).read_bytes()
    run = repo.run(*INIT)
    assert (run.code, (repo.path / HOOKS).read_bytes()) == (0, before)
    assert cause in run.out
    assert textwrap.indent(INDENTED, "    ") in run.out
    assert "The gate is not on yet" in run.out
