import json

import pytest

from support import skill

MANIFESTS = {
    "package.json": json.dumps({"scripts": {"test:unit": "x"}, "devDependencies": {"serve": "1"}}),
    "ui/package.json": json.dumps({"devDependencies": {"@storybook/test-runner": "1"}}),
    "web/package.json": json.dumps({"scripts": {"dev": "x"}}),
    "Makefile": "include rules.mk\nCC := cc\nall lint: x\n\techo deploy: now\nimage-%:\n",
    "rules.mk": "docs:\n",
    "justfile": "import 'more.just'\nmod db\nalias f := format\n@format file='x':\n  echo\n",
    "site/Makefile": "%: Makefile\n\tsphinx-build -M $@\n",
    "seed.ts": "",
    "more.just": "bench:\n  echo\n",
}


def missing(repo, files):
    findings = repo.write(files).check("--select", "command-missing")["findings"]
    return [finding["message"] for finding in findings if finding["severity"] != "note"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Run `npm run test:units`.", "test:units"),
        ("Always run npm run test:all first.", "test:all"),
        ("Run `npm test`.", "test"),
        ("Run `pnpm --filter web typecheck`.", "typecheck"),
        ("Run `yarn db:seed`.", "db:seed"),
        ("Run `bun run lint`.", "lint"),
        ("```sh\ncd web && CI=1 pnpm run storybook # Preview\n```", "storybook"),
        ("Run `make deploy`, and again `make deploy`.", "deploy"),
        ("```\njust release\n```", "release"),
        ("提交前运行npm run test:all来检查。", "test:all"),
        ("Run `just cache::clear`.", "cache"),
    ],
)
def test_everyday_faults_are_found(repo, text, name):
    (message,) = missing(repo, MANIFESTS | {"AGENTS.md": f"{text}\n"})
    assert message.endswith(f"`{name}`")


@pytest.mark.parametrize(
    "text",
    [
        "`npm run test:unit -- -u`, `pnpm dev`, `yarn workspace web dev`",
        "`make lint`, `make -j4 docs`, `make image-web`, `just f`, `just format x`, `just bench`",
        "`npm install`, `pnpm tsc`, `pnpm dlx x`, `bun test`, `bun run src/x.ts`, `yarn serve`",
        "`npm run <script>`, `npm run test:*`, `make target`, `npm run lint --if-present`",
        "Please make changes, and just ask.\n\n```\nmake small commits often\n```",
        "There is no `npm run lint`.",
        "Add a script, such as `npm run seed`.",
        "`cd site && make html`",
        '```json\n{"scripts": {"test:one": "x"}}\n```\n\n```sh\nnpm run test:one\n```',
        "In `site/`, run `make html`.",
        "`make -C build install`",
        "```sh\ncd vendor/engine\nnpm run bundle\n```",
        "`just db::migrate`, `just db migrate`",
        '`make ARGS="one two three" lint`',
        "`yarn check`, `npm run env`, `yarn test-storybook`, `bun run seed`",
        "提交前运行 npm run test:unit来检查。",
    ],
)
def test_what_is_no_fault(repo, text):
    assert missing(repo, MANIFESTS | {"AGENTS.md": f"{text}\n"}) == []


@pytest.mark.parametrize(
    "files",
    [{}, {"Makefile": "%:\n"}, {"Makefile": "include $(TOP)/x.mk\nall:\n"}],
)
def test_it_is_silent_without_a_manifest_that_tells(repo, files):
    assert missing(repo, files | {"AGENTS.md": "`npm run lint`, `make lint`\n"}) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_manifests_as_windows_saves_them(repo, encoding):
    files = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in MANIFESTS.items()}
    files["AGENTS.md"] = "`make docs`, `just bench`, `npm run dev`, `make z`, `just b`, `npm run c`"
    assert len(missing(repo, files)) == 3


def test_a_makefile_that_cmake_writes(repo):
    files = {"CMakeLists.txt": "", "docs/Makefile": "html:\n", "AGENTS.md": "Run `make install`.\n"}
    assert missing(repo, files) == []


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("Run `npm run test:coverage`.", 0),
        ("Run `npm run test:coverage` for `web/package.json`.", 1),
        ("Run `make docs`, then `npm run test:coverage`.", 0),
        ("Run `npm run db:reset`.", 0),
    ],
)
def test_a_long_skill_counts_only_if_it_knows_the_repository(repo, body, count):
    text = skill("s", body=f"{body}\n\n" + "Test first.\n" * 30)
    assert len(missing(repo, MANIFESTS | {".claude/skills/s/SKILL.md": text})) == count


def test_a_usual_name_counts_in_a_short_command(repo):
    assert len(missing(repo, MANIFESTS | {".claude/commands/c.md": "Run `npm run lint`.\n"})) == 1


def test_a_published_skill_runs_in_other_projects(repo):
    assert missing(repo, MANIFESTS | {"skills/s/SKILL.md": skill("s")}) == []


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/gone.sh', 1),
        ("uv run python .claude/hooks/gone.py --fast", 1),
        ("bash ${CLAUDE_PROJECT_DIR}/.claude/hooks/here.sh && ./gone.sh", 1),
        ("$CLAUDE_PROJECT_DIR/.claude/hooks/here.sh logs/out.txt", 0),
        ("[ -x tools/gone.sh ] && tools/gone.sh", 0),
        ("~/bin/gone.sh; /usr/bin/gone; npx @scope/tool; node_modules/.bin/tool; echo 'a", 0),
    ],
)
def test_a_hooks_script(repo, command, count):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), ".claude/hooks/here.sh": ""}
    assert len(missing(repo, files)) == count


def test_hooks_of_a_plugin_and_of_a_skill(repo):
    hooks = {"Stop": [{"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/gone.sh"}]}]}
    frontmatter = "---\ndescription: x\nhooks:\n  Stop:\n    - hooks:\n        - command: ./no.sh\n"
    repo.write(
        {"p/.claude-plugin/plugin.json": "{}", ".claude/skills/s/SKILL.md": f"{frontmatter}---\n"}
    )
    repo.write({"p/hooks/hooks.json": json.dumps({"hooks": hooks}, indent=1)})
    assert repo.findings("--select", "command-missing") == [
        ("command-missing", "warning", ".claude/skills/s/SKILL.md", 6),
        ("command-missing", "warning", "p/hooks/hooks.json", 7),
    ]


@pytest.mark.parametrize(
    ("command", "path", "manifest"),
    [
        ("mise run {}", "mise.toml", '[tasks."{}"]\nrun = "vale"\n'),
        ("task {}", "Taskfile.yml", "tasks:\n  {}:\n    cmds: [vale]\n"),
        ("uv run {}", "pyproject.toml", '[project.scripts]\n{} = "a:main"\n'),
        ("poetry run {}", "pyproject.toml", '[tool.poetry.scripts]\n{} = "a:main"\n'),
        ('pip install -e ".[{}]"', "pyproject.toml", '[project.optional-dependencies]\n{}=["a"]'),
        ("uv sync --extra {}", "pyproject.toml", '[project.optional-dependencies]\n{}=["a"]'),
        ("pnpm {}", "package.json", '{{"scripts": {{"{}": "vale"}}}}'),
        ("just {}", "justfile", "{}:\n  vale\n"),
    ],
)
def test_a_change_that_renames_a_command(repo, command, path, manifest):
    old = "lint:docs" if command.startswith("mise") else "prose"
    text = f"Run `{command}`.\n\n```sh\n{command}\n```\n"
    repo.write({"AGENTS.md": text.format(old, old), path: manifest.format(old)}).commit()
    assert repo.findings("--staged") == []
    repo.write({path: manifest.format("spell")}).git("add", ".")
    assert repo.findings("--staged") == [("command-missing", "warning", "AGENTS.md", 1)]
    repo.run("check", "--staged", "--fix")
    assert repo.read("AGENTS.md") == text.format("spell", "spell")


def test_tasks_in_other_files_and_programs(repo):
    files = {
        "mise.toml": "[tools]\n",
        "mise-tasks/db/seed.sh": "",
        "Taskfile.yml": "includes:\n  docs: ./docs\n",
        "docs/Taskfile.yml": "tasks:\n  serve: x\n",
        "pyproject.toml": '[project]\ndynamic = ["optional-dependencies"]\n',
        "AGENTS.md": "`mise run db:seed`, `task docs:serve`, `uv run lint`, `pip install .[dev]`\n"
        "`mise run db:drop`, `task docs:build`\n",
    }
    assert missing(repo, files) == [
        "no mise.toml has the task `db:drop`",
        "no Taskfile.yml has the task `docs:build`",
    ]


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        ("web/AGENTS.md", "`npm run lint`", 1),
        ("AGENTS.md", "`pnpm --filter @shop/web lint`", 1),
        ("AGENTS.md", "```sh\ncd web\nnpm run lint\n```", 1),
        ("AGENTS.md", "`npm run lint`, `pnpm -r lint`", 0),
    ],
)
def test_a_script_is_gone_from_the_package_that_is_meant(repo, path, text, count):
    manifests = {
        "package.json": '{"scripts": {"lint": "x"}}',
        "web/package.json": '{"name": "@shop/web", "scripts": {"lint": "x"}}',
    }
    repo.write(manifests | {path: f"{text}\n"}).commit()
    repo.write({"web/package.json": '{"name": "@shop/web"}'}).git("add", ".")
    assert repo.findings() == []
    assert [finding[0] for finding in repo.findings("--staged")] == ["command-missing"] * count


@pytest.mark.parametrize("flags", [["--staged"], ["--base", "HEAD"]])
def test_a_change_is_not_blamed_for_adding_the_first_manifest(repo, flags):
    repo.write({"AGENTS.md": "Run `make serve`, then `make deploy`.\n"}).commit()
    repo.write({"Makefile": "all:\nserve:\n"}).git("add", ".")
    found = repo.findings("--select", "command-missing", *flags)
    assert [severity for _, severity, *_ in found] == ["note"]
    assert missing(repo, {}) == ["no Makefile has the target `deploy`"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("pip install .[dev]", "It is a dependency group in pyproject.toml: write `--group dev`."),
        ("pip install .[gpu]", "Correct the name, or add it to pyproject.toml."),
        ("npm run test:unit", "Correct the name, or add it to the package that is meant."),
    ],
)
def test_advice_names_no_unrelated_manifest(repo, text, advice):
    files = {
        ".agents/evals/pyproject.toml": '[project]\nname = "fixture"\n',
        "pyproject.toml": '[project]\nname = "shop"\n[dependency-groups]\ndev = []\n',
        "bench/package.json": "{}",
        "web/package.json": "{}",
    }
    (finding,) = repo.write(files | {"AGENTS.md": f"`{text}`\n"}).check()["findings"]
    assert finding["help"] == advice


def test_a_removed_command_has_no_present_name(repo):
    repo.write({"AGENTS.md": "`make lint`\n", "Makefile": "all:\nlint:\n"}).commit()
    repo.write({"Makefile": "all:\n"}).git("add", ".")
    (finding,) = repo.check("--staged")["findings"]
    assert finding["help"] == "Delete the command, or write the one that does its job now."


@pytest.mark.parametrize(
    ("first", "count"), [("cd ./site-copy && ", 0), ("", 1), ("make -C build docs:build; ", 1)]
)
def test_a_command_that_the_text_once_runs_in_another_checkout(repo, first, count):
    text = f"Run `{first}npm run docs:build`.\n\nThen `npm run docs:build` must pass.\n"
    assert len(missing(repo, {"AGENTS.md": text, "package.json": '{"scripts": {}}'})) == count


@pytest.mark.parametrize(("name", "count"), [("plans/port.md", 0), ("docs/port.md", 1)])
def test_an_unknown_command_in_a_plan_is_no_warning(repo, name, count):
    files = {"AGENTS.md": f"Read [this]({name}).\n", name: "Run `npm run test:all`.\n"}
    assert len(missing(repo, files | {"package.json": '{"scripts": {}}'})) == count


@pytest.mark.parametrize(
    ("path", "is_shown"), [("CLAUDE.md", True), (".claude/commands/c.md", False)]
)
def test_an_unknown_command_outside_instructions_is_soft(repo, path, is_shown):
    repo.write({path: "Run `npm run test:all`.\n", "package.json": '{"scripts": {}}'})
    assert ("warning[command-missing]" in repo.run("check").out) == is_shown
    assert repo.findings("--select", "command-missing") == [("command-missing", "warning", path, 1)]
