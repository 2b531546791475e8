import pytest

from support import skill

PROJECT = {
    "src/app/main.py": "",
    "docs/Guide.md": "",
    "tools/build.sh": "",
    "web/src/lib/dates.ts": "",
    ".gitignore": "secret.md\n",
}


def missing(repo, files, rules="reference-*"):
    findings = repo.write(PROJECT | files).check("--select", rules)["findings"]
    return [finding["message"].split()[0] for finding in findings]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("The [layout](notes/layout.md#top) matters.", "notes/layout.md"),
        ("For examples, see [these](docs/recipes.md).", "docs/recipes.md"),
        ("Seed the database with `tools/seed.sh`.", "tools/seed.sh"),
        ("Read `notes/design.md` before you write code.", "notes/design.md"),
        ("Before you add a feature, always read `docs/design.md`.", "docs/design.md"),
        ("Follow docs/style.md.", "docs/style.md"),
        ("Read `ARCHITECTURE.md` first.", "ARCHITECTURE.md"),
        ("Run `./scripts/setup.sh` once.", "./scripts/setup.sh"),
        ("To start:\n\n```sh\npython tools/serve.py --port 1\n```", "tools/serve.py"),
        ("| File | Job |\n|---|---|\n| `src/app/db.py` | Queries |", "src/app/db.py"),
        ("Handlers are in `src/app/handlers/`.", "src/app/handlers/"),
        ("Lee `notas/estilo.md` primero.", "notas/estilo.md"),
        ("请先阅读docs/style.md文件。", "docs/style.md"),
        ("`notes/style.md` を参照してください。", "notes/style.md"),
        ("Read `docs/style.md`.\n\nAgain, [docs/style.md](docs/style.md).", "docs/style.md"),
    ],
)
def test_a_broken_link_is_a_warning_and_another_dead_path_a_note(repo, text, path):
    assert missing(repo, {"AGENTS.md": f"{text}\n"}) == [path]
    assert missing(repo, {}, "reference-missing") == [path] * ("](" in text)


@pytest.mark.parametrize(
    "text",
    [
        "Read `docs/Guide.md`, [it](./docs/Guide.md) and `lib/dates.ts`.",
        "Read `docs/ADR-NNN.md`, `docs/foo.md`, `docs/<topic>.md` and `src/app/MyThing.py`.",
        "Name it after its module, e.g. `src/app/orders.py`.",
        "Write the plan to `docs/plan.md`.\n\nLater, read `docs/plan.md`.",
        "Create these:\n\n- `src/app/orders.py`\n- `src/app/users.py`",
        "Read `docs/team.md` if present.",
        "If `docs/team.md` exists, read it.",
        "The parser used to live in\n`src/app/parser.py`.",
        "Run `node dist/cli.js`, and read `docs/secret.md`.",
        "See `docs/conventions.md` in that repo.",
        "[a](https://example.org/x.md) [b](#top) [c](../../issues) [d](url) [e](/blog/post)",
        "```js\nimport x from './src/app/gone.js'\n```",
        "Use `@scope/package`, `application/json`, and/or Node.js.",
        "Crea `src/app/pedidos.py`.",
        "在 `src/app/orders.py` 创建组件",
        "```markdown\n# Title\n```sh\nls\n```\nSee [the API](docs/api.md).\n```",
        "<!-- Read docs/style.md -->",
    ],
)
def test_what_is_no_fault(repo, text):
    assert missing(repo, {"AGENTS.md": f"{text}\n"}, "reference-missing") == []


@pytest.mark.parametrize("opening", ["```markdown", "```"])
def test_the_text_after_a_sample_with_nested_fences_is_read_as_meant(repo, opening):
    sample = f"{opening}\n# Title\n```sh\nls\n```\nSee [a](docs/api.md).\n```\n\n"
    with_output = "```md\nIt prints:\n```\nok\n```\nSee [b](docs/bugs.md).\n```\n\n"
    text = f"{sample}See [c](docs/ci.md).\n\n{with_output}{sample}See [d](docs/db.md).\n"
    assert missing(repo, {"AGENTS.md": text}) == ["docs/ci.md", "docs/db.md"]


@pytest.mark.parametrize(
    "text",
    [
        "Read `docs/Guide.md`, `lib/dates.ts`, `docs/secret.md` and `docs/<topic>.md`.",
        "Use `@scope/package`, `application/json`, github.com/a/b.md and/or Node.js.",
        "Files end in `.md` or .sh, and mail goes to me@example.md.",
    ],
)
def test_what_is_not_even_a_note(repo, text):
    assert missing(repo, {"AGENTS.md": f"{text}\n"}) == []


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("Edit `ci/test.yml`.", "Edit `ci/test.yaml`."),
        ("Edit `ci/test.yml` or `ci/test.yaml`.", "Edit `ci/test.yml` or `ci/test.yaml`."),
    ],
)
def test_the_other_extension_of_yaml(repo, text, fixed):
    repo.write({"AGENTS.md": text, "ci/test.yaml": ""}).run("check", "--fix")
    assert repo.read("AGENTS.md") == fixed


def test_the_wrong_letter_case_is_fixed_everywhere_in_the_file(repo):
    repo.write(PROJECT | {"CLAUDE.md": "[g](./Docs/guide.md#a)\n\nRead `Docs/guide.md`.\n"})
    assert repo.findings() == [("reference-missing", "warning", "CLAUDE.md", 1)]
    repo.run("check", "--fix")
    assert repo.read("CLAUDE.md") == "[g](./docs/Guide.md#a)\n\nRead `docs/Guide.md`.\n"


def test_a_lone_folder_may_differ_in_case_from_one_at_the_root(repo):
    repo.write({"CLAUDE.md": "On Windows it is in `Scripts/`.\n", "scripts/a.sh": ""})
    assert repo.findings() == []


def test_paths_are_relative_to_the_file_its_package_or_the_root(repo):
    text = "Read `src/lib/dates.ts`, `tools/build.sh` and `src/lib/gone.ts`.\n"
    assert missing(repo, {"web/.claude/rules/r.md": text}) == ["src/lib/gone.ts"]


@pytest.mark.parametrize("folder", [".claude/skills/s", "skills/s"])
def test_a_skills_own_files(repo, folder):
    body = "Run `scripts/go.py`, then `scripts/stop.py`.\n\nSee references/api.md.\n"
    files = {f"{folder}/SKILL.md": skill("s", body=body), f"{folder}/scripts/go.py": ""}
    assert missing(repo, files, "reference-missing") == ["scripts/stop.py", "references/api.md"]


def test_a_published_skill_names_paths_of_other_projects(repo):
    body = "Read `docs/design.md` and `src/app/settings.py`.\n"
    assert missing(repo, {"skills/s/SKILL.md": skill("s", body=body)}) == []


def test_a_broken_import_is_one_finding(repo):
    repo.write(PROJECT | {"CLAUDE.md": "Read @docs/gone.md\n"})
    assert repo.findings() == [("import-missing", "error", "CLAUDE.md", 1)]


def test_a_skill_whose_folder_is_ignored_is_still_held_to_the_project(repo):
    text = skill("s") + "Read `src/app/db.py`.\n\nRead `references/local.md`.\n"
    files = {".claude/skills/s/SKILL.md": text, ".gitignore": ".claude/skills/s/*\n!SKILL.md\n"}
    assert missing(repo, files) == ["src/app/db.py"]


def test_a_space_does_not_cut_the_name_of_a_file_in_two(repo):
    files = {"AGENTS.md": "Read User Notes.md, then Plan.md.\n", "docs/User Notes.md": ""}
    assert missing(repo, files) == ["Plan.md"]


def test_a_combining_mark_does_not_cut_a_path_in_two(repo):
    there = ["docs/cafe\u0301s.md", "docs/हिंदी/notes.md"]
    text = f"Read {there[0]} and `{there[1]}`.\n\n⚠\ufe0fdocs/gone.md too.\n"
    assert missing(repo, {"AGENTS.md": text, **dict.fromkeys(there, "")}) == ["docs/gone.md"]
