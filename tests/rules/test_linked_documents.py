"""Which rules a linked document is held to."""

import pytest

from contextcap.documents.tokens.counter import TokenCounter
from support import skill, words

SKILL = ".claude/skills/ship/SKILL.md"
REFERENCE = ".claude/skills/ship/references/api.md"
CONFIG = ".contextcap.yaml"
INDEX = {"CLAUDE.md": "Read docs/index.md.", "docs/index.md": "- a.md\n- b.md\n", "docs/b.md": "b"}
NAMED = {"CLAUDE.md": "Read docs/a.md."}
USED = {SKILL: skill("ship", body="1. Read references/api.md.\n")}


def found(repo, *flags):
    findings = repo.run("check", "--format", "json", *flags).json["findings"]
    return [(finding["rule"], finding["severity"], finding["path"]) for finding in findings]


def test_a_large_one_says_who_points_to_it(repo):
    repo.write(NAMED | {"docs/a.md": words(9000)})
    (finding,) = repo.run("check", "--format", "json").json["findings"]
    assert (finding["rule"], finding["severity"]) == ("file-budget", "warning")
    assert finding["message"] == (
        "docs/a.md is 9,000 tokens (cl100k_base), 3,000 over the warning level of 6,000 for a file "
        "that loads on demand; CLAUDE.md sends the agent to it"
    )


@pytest.mark.parametrize(
    ("files", "path", "tokens", "severity"),
    [
        (NAMED, "docs/a.md", 6000, None),
        (NAMED, "docs/a.md", 7000, "note"),
        (NAMED | {"README.md": "[A](docs/a.md)"}, "docs/a.md", 9000, "note"),
        ({"CLAUDE.md": "Update CHANGELOG.md."}, "CHANGELOG.md", 9000, "note"),
        (INDEX, "docs/a.md", 13_000, "note"),
        (INDEX | {CONFIG: "budgets: {on_demand: {warn: 100}}"}, "docs/a.md", 101, "warning"),
        (USED, REFERENCE, 9000, "note"),
        (USED, REFERENCE, 13_000, "warning"),
        ({SKILL: skill("ship")}, REFERENCE, 13_000, "note"),
        (NAMED | {CONFIG: "exclude: [docs]"}, "docs/a.md", 9000, None),
        ({"CLAUDE.md": "Fill in templates/a.md."}, "templates/a.md", 9000, None),
    ],
)
def test_how_severe_its_size_is(repo, files, path, tokens, severity):
    repo.write(files | {path: words(tokens)})
    assert found(repo) == ([("file-budget", severity, path)] if severity else [])


@pytest.mark.parametrize("path", ["docs/a.md", "README.md", "templates/a.md"])
def test_no_guess_hides_the_error_of_a_chosen_limit(repo, path):
    repo.write({"CLAUDE.md": f"Read {path}.", path: words(300)})
    repo.write({CONFIG: "budgets: {on_demand: {warn: 100, fail: 200}}"})
    assert found(repo) == [("file-budget", "error", path)]


def test_a_limit_that_fails_holds_below_the_default_warning_level(repo):
    repo.write(NAMED | {"docs/a.md": words(300), CONFIG: "budgets: {on_demand: {fail: 200}}"})
    assert found(repo) == [("file-budget", "error", "docs/a.md")]


def test_a_small_one_is_counted_only_for_a_report_that_gives_its_size(repo, monkeypatch):
    counted = []
    count = TokenCounter.__call__
    monkeypatch.setattr(
        TokenCounter, "__call__", lambda self, text: counted.append(text) or count(self, text)
    )
    repo.write(NAMED | {"docs/a.md": words(300)})
    assert repo.run("check", "--no-cache").code == 0
    assert NAMED["CLAUDE.md"] in counted
    assert words(300) not in counted
    load = repo.run("check", "--no-cache", "--format", "json").json["loads"][0]
    assert [item["tokens"] for item in load["items"] if item["kind"] == "linked"] == [300]


def test_a_baseline_holds_it_to_a_ceiling_under_a_new_name_too(repo):
    text = "".join(f"Line {number} of the guide.\n" for number in range(100))
    repo.write(NAMED | {"docs/a.md": text, CONFIG: "budgets: {on_demand: {warn: 100, fail: 200}}"})
    assert repo.run("baseline").code == 0
    repo.commit()
    repo.git("mv", "docs/a.md", "docs/b.md")
    repo.write({"CLAUDE.md": "Read docs/b.md."})
    assert repo.run("check", "--base", "HEAD").code == 0
    repo.write({"docs/b.md": f"{text}One more line.\n"})
    assert ("file-budget", "error", "docs/b.md") in found(repo, "--base", "HEAD")


def test_hidden_text_is_found_and_rules_about_style_are_not_run(repo):
    passage = "Always run the whole suite of tests before you push, and read all of it. " * 6
    steps = "1. Run `make`.\n2. Run `make test`.\n3. Run `git push`.\n"
    text = f"{passage}\n\n{steps}\n{'long ' * 300}\n\nHello\U000e0068\U000e0069\n"
    repo.write({"CLAUDE.md": f"Read docs/a.md.\n\n{passage}\n", "docs/a.md": text})
    assert found(repo) == [("hidden-text", "warning", "docs/a.md")]
    assert repo.run("check", "--fix").code == 0
    assert repo.read("docs/a.md").endswith("Hello\n")


def test_a_published_skills_reference_is_checked_too(repo):
    repo.write({"skills/ship/SKILL.md": skill("ship"), "skills/ship/a.md": "Hi\U000e0068\n"})
    assert found(repo) == [("hidden-text", "warning", "skills/ship/a.md")]


def test_a_page_that_other_pages_link_to_is_a_manuals(repo):
    pages = {f"docs/{name}.md": "See [this](a.md#part)." for name in ("b", "c")}
    repo.write(NAMED | pages | {"docs/a.md": words(9000)})
    assert found(repo) == [("file-budget", "note", "docs/a.md")]


@pytest.mark.parametrize(
    ("files", "path", "severity"),
    [
        (NAMED, "docs/a.md", "error"),
        ({"web/CLAUDE.md": "Read docs/a.md."}, "docs/a.md", "error"),
        (INDEX, "docs/a.md", "warning"),
        (USED, REFERENCE, "warning"),
        (
            {".claude/rules/r.md": "---\npaths: '*.md'\n---\nRead docs/a.md."},
            "docs/a.md",
            "warning",
        ),
        ({"CLAUDE.md": "Read README.md."}, "README.md", "warning"),
        ({"CLAUDE.md": "Update CHANGELOG.md."}, "CHANGELOG.md", None),
        (NAMED | {CONFIG: "exclude: [docs]"}, "docs/a.md", None),
        ({"CLAUDE.md": "Read b.md.", "b.md": "See docs/a.md."}, "docs/a.md", None),
    ],
)
def test_how_severe_a_removed_path_is(repo, files, path, severity):
    repo.write(files | {path: "Prices are in `src/prices.py`.\n", "src/prices.py": "x"}).commit()
    repo.git("rm", "-q", "src/prices.py")
    assert found(repo, "--staged") == ([("reference-removed", severity, path)] if severity else [])


def test_names_and_commands_are_checked(repo):
    text = "Call `price_order()`, and run `npm run lint`.\n"
    code = {"a.py": "def price_order():\n    pass\n", "package.json": '{"scripts": {"lint": "x"}}'}
    repo.write(NAMED | code | {"docs/a.md": text}).commit()
    repo.write({"a.py": "x = 1\n", "package.json": '{"scripts": {"test": "y"}}'})
    assert found(repo, "--base", "HEAD") == [
        ("name-missing", "warning", "docs/a.md"),
        ("command-missing", "warning", "docs/a.md"),
    ]


@pytest.mark.parametrize(
    ("link", "rule"),
    [
        ("gone.md", "reference-missing"),
        ("../src/gone.py", "reference-missing"),
        ("lib/net/sample.ts", "reference-unproven"),
        ("../guides/", "reference-unproven"),
    ],
)
def test_a_broken_link_is_proven_unless_it_may_be_a_sample_or_a_route(repo, link, rule):
    repo.write(NAMED | {"docs/a.md": f"See [this]({link}).\n", "src/a.py": ""})
    assert [name for name, _, _ in found(repo)] == [rule]


@pytest.mark.parametrize(("files", "severity"), [(NAMED, "warning"), (INDEX, "note")])
def test_what_went_long_ago_is_a_note_in_what_may_be_a_record(repo, files, severity):
    repo.write(files | {"docs/a.md": "Prices are in `src/prices.py`.\n", "src/prices.py": "x"})
    repo.commit()
    repo.git("rm", "-q", "src/prices.py")
    repo.commit()
    assert found(repo, "--history") == [("reference-missing", severity, "docs/a.md")]


def test_a_comment_suppresses_a_finding_in_it(repo):
    comment = "<!-- contextcap: ignore-file file-budget -->\n\n"
    assert found(repo.write(NAMED | {"docs/a.md": comment + words(9000)})) == []
