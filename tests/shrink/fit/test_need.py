"""What every task needs stays, by the evidence in the repository."""

import json

import pytest

from shrink.fit.fit_samples import pointer, prose, section, snapshot

pytestmark = pytest.mark.usefixtures("unframed")

INTRO = "# App\n\n## About\n\nA shop.\n\n"
CODE = {f"{folder}/{name}.py": "" for folder in ("cart", "tax") for name in "ab"}


def lines(title, count):
    return f"## {title}\n\n" + "".join(f"- Row {n} of {title[:3]}.\n" for n in range(count)) + "\n"


def needed(count):
    return lines("Style (REQUIRED)", count)


def corner(folder):
    return f"## The {folder}\n\n`{folder}/a.py` calls `{folder}/b.py`. {prose('same')}\n\n"


def moved(repo, fit, excess, *flags):
    return fit({}, "--budget", repo.load()["startup_tokens"] - excess, *flags)["files"][1:]


@pytest.mark.parametrize(
    "command",
    [
        "make test",
        "cargo clippy && cargo build",
        "uv run pytest -q",
        "./lint.sh",
        "bundle exec rake shop:test",
        "poetry run ruff check",
        "pnpm --filter web build",
        "npm start",
        "cargo run",
        "shop launch --debug",
        "python manage.py runserver",
    ],
)
def test_the_commands_outlast_even_the_rules(repo, fit, command):
    commands = f"## 手順\n\n```sh\n{command}\n```\n\n{prose('a', 60)}\n\n"
    repo.write({"CLAUDE.md": commands + section("Principles")})
    assert moved(repo, fit, 100) == ["agent-docs/principles.md"]


@pytest.mark.parametrize(
    ("command", "event", "name"),
    [
        ("bin/audit", "pull_request", "b"),
        ("make audit", "pull_request", "b"),
        ("make audit", "release", "a"),
        ("curl audit", "pull_request", "a"),
    ],
)
def test_what_ci_runs_of_the_repositorys_own_is_an_everyday_command(
    repo, fit, command, event, name
):
    workflow = f"on: {event}\njobs:\n  a:\n    steps:\n      - run: {command}\n"
    repo.write({".github/workflows/ci.yml": workflow, "bin/audit": "", "Makefile": "audit:\n"})
    repo.write({"CLAUDE.md": f"{section('B', 40)}## A\n\n`{command}`. {prose('a')}\n"})
    assert moved(repo, fit, 100) == [f"agent-docs/{name}.md"]


def test_an_unknown_command_stays_under_a_title_that_says_what_it_does(repo, fit):
    repo.write({"CLAUDE.md": f"## Linting\n\n`credo all`. {prose('a')}\n\n{section('B', 40)}"})
    assert moved(repo, fit, 100) == ["agent-docs/b.md"]


def test_principles_stay_though_they_name_quiet_folders(repo, fit):
    others = {f"web/{number}.py": "" for number in range(30)}
    principles = f"## Principles\n\nAs in `cart/a.py` and `tax/a.py`. {prose('a')}\n\n"
    repo.write({"CLAUDE.md": principles + section("B", 90), **CODE, **others})
    assert moved(repo, fit, 100) == ["agent-docs/b.md"]


@pytest.mark.parametrize(("busy", "quiet"), [("cart", "tax"), ("tax", "cart")])
def test_text_about_a_folder_that_few_commits_touch_goes_first(repo, fit, busy, quiet):
    repo.write({"CLAUDE.md": corner("cart") + corner("tax"), **CODE}).commit()
    for number in range(20):
        repo.write({f"{busy}/a.py": f"{number}\n"}).commit()
    assert moved(repo, fit, 100) == [f"agent-docs/the-{quiet}.md"]


@pytest.mark.parametrize(("busy", "quiet"), [("cart", "tax"), ("tax", "cart")])
def test_text_about_a_folder_that_runs_read_stays(repo, fit, tmp_path, busy, quiet):
    repo.write({"CLAUDE.md": corner("cart") + corner("tax"), **CODE})
    call = {
        "type": "tool_use",
        "id": "t",
        "name": "Read",
        "input": {"file_path": f"/r/{busy}/a.py"},
    }
    message = {"id": "m", "role": "assistant", "content": [call], "usage": {"input_tokens": 9}}
    record = {"type": "assistant", "sessionId": "s", "uuid": "u", "cwd": "/r", "message": message}
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/s.jsonl").write_text(json.dumps(record) + "\n")
    assert moved(repo, fit, 100, "--logs", tmp_path / "logs") == [f"agent-docs/the-{quiet}.md"]


def test_a_folder_without_transcripts_is_refused(repo, tmp_path):
    (tmp_path / "logs").mkdir()
    run = repo.write({"CLAUDE.md": INTRO}).run("fit", "--logs", tmp_path / "logs")
    assert (run.code, "there is no transcript" in run.err) == (2, True)


def test_a_listing_goes_before_prose(repo, fit):
    rows = "".join(f"| Row {n} | holds one tenant |\n" for n in range(40))
    repo.write({"CLAUDE.md": f"{section('A')}## B\n\n| X | Y |\n|---|---|\n{rows}"})
    assert moved(repo, fit, 100) == ["agent-docs/b.md"]


def test_it_moves_the_least_that_leaves_some_room(repo, fit):
    fit({"CLAUDE.md": INTRO + needed(70) + lines("Ports", 30) + lines("Flags", 90)})
    assert repo.read("agent-docs/ports.md").count("Row") == 30
    assert repo.read("CLAUDE.md").count("Row") == 70 + 90


HABITS = {
    "Code style": "Prefer small functions, and always name thing {} after what it does.",
    "コーディング規約": "関数 {} は必ず短く。",
    "Checklist (REQUIRED)": "Row {}.",
}


@pytest.mark.parametrize("title", HABITS)
def test_it_refuses_to_move_needed_text_until_a_budget_is_given(repo, fit, title):
    habits = "".join(f"- {HABITS[title].format(n)}\n" for n in range(220))
    text = f"{INTRO}## {title}\n\n{habits}\n{lines('Tables', 20)}"
    before = snapshot(repo.write({"CLAUDE.md": text}))
    assert repo.run("fit", "--write").out.splitlines()[1:8] == [
        f"   Claude: {repo.load()['startup_tokens']:,}, within the budget of 12,000",
        "Other limits:",
        "   CLAUDE.md: 252 lines, still over the limit of 200",
        "Not met for CLAUDE.md: the moves that `fit` takes to be safe are not enough; "
        "with --budget it makes more.",
        "No file was changed.",
        "`contextcap fit --brief` prints a task for an agent, which can also reword the text.",
        "To accept what is left and stop its growth, run `contextcap baseline`.",
    ]
    assert snapshot(repo) == before
    assert fit({}, "--budget", 12_000)["steps"][-1]["kind"] == "constraints"


def test_it_refuses_to_cut_many_files(repo, fit):
    config = "budgets: {startup: {warn: 600}}\n"
    rules = {f".claude/rules/{name}.md": section(name, 30) for name in "abcdef"}
    plan = fit({".contextcap.yaml": config, **rules}, code=1)
    assert plan["files"] == []
    assert plan["unmet"][0]["refusal"].startswith("its plan would cut ")


def test_it_clears_the_error_where_the_warning_is_out_of_reach(repo, fit):
    config = "budgets: {startup: {warn: 200, fail: 600}}\n"
    files = {".contextcap.yaml": config, "CLAUDE.md": section("Principles") + section("A", 40)}
    assert fit(files, code=1)["written"]
    assert repo.findings("--ignore", "line-length") == [
        ("startup-budget", "warning", "CLAUDE.md", 1)
    ]


def test_the_plan_gives_no_all_clear(repo):
    printed = repo.write({"CLAUDE.md": section("A")}).run("fit", "--budget", 100, "--no-diff").out
    assert 'CLAUDE.md:1-3 "A" -> agent-docs/a.md' in printed
    assert "rule" not in printed


def test_one_large_topic_moves_where_scraps_would_do(repo, fit):
    scraps = "".join(lines(title, 9) for title in ("Names", "Ports", "Flags"))
    plan = fit({"CLAUDE.md": INTRO + scraps + needed(110) + lines("Tables", 50)})
    assert plan["files"] == ["CLAUDE.md", "agent-docs/tables.md"]


def test_small_descriptions_share_a_document_and_a_pointer(repo, fit):
    rules, titles = needed(170), ("Names", "Ports", "Flags")
    scraps = [lines(title, 9) for title in titles]
    plan = fit(
        {"CLAUDE.md": INTRO + rules + scraps[0] + lines("Commit rules", 2) + "".join(scraps[1:])}
    )
    assert plan["files"] == ["CLAUDE.md", "agent-docs/reference.md"]
    sentence = pointer("reference").replace("reference,", "names, ports or flags,")
    left = f"## Reference\n\n{sentence}\n\n{lines('Commit rules', 2)}"
    assert repo.read("CLAUDE.md") == INTRO + rules + left
    assert repo.read("agent-docs/reference.md") == f"# Reference\n\n{''.join(scraps)}"[:-1]


def test_a_heading_above_a_shared_section_keeps_its_underline(repo, fit):
    empty = "Later\n-----\n\n"
    scraps = lines("Names", 9) + empty + lines("Ports", 9) + lines("Flags", 9)
    plan = fit({"CLAUDE.md": INTRO + needed(176) + scraps})
    assert plan["files"] == ["CLAUDE.md", "agent-docs/reference.md"]
    assert repo.read("CLAUDE.md").endswith(f"\n\n{empty}")


@pytest.mark.parametrize("line", ["Prefer short names.", "Never use long names."])
def test_a_small_section_with_a_rule_does_not_lose_its_heading(fit, line):
    scraps = "".join(f"{lines(title, 4)}{line}\n\n" for title in ("Names", "Ports", "Flags"))
    assert fit({"CLAUDE.md": INTRO + needed(175) + scraps}, code=1)["files"] == []


def test_rules_among_description_stay_when_their_section_leaves(repo, fit):
    rules = "### Code style\n\nAlways use tokens. Never inline an icon.\n"
    parts = [f"#{lines('Models', 40)}", f"#{lines('Jobs', 40)}"]
    start = INTRO + needed(160)
    plan = fit({"CLAUDE.md": f"{start}## Parts\n\n{parts[0]}{rules}\n{parts[1]}"})
    assert 'parts.md, without "Code style"' in plan["steps"][0]["edits"][0]["description"]
    assert plan["moved_constraints"] == []
    left = f"## Parts\n\n{pointer('parts', topics='Models, Jobs')}\n\n{rules}\n"
    assert repo.read("CLAUDE.md") == start + left
    assert repo.read("agent-docs/parts.md") == f"# Parts\n\n{parts[0][1:]}{parts[1][1:-1]}"


def manual(title, count):
    return (
        f"## {title}\n\n" + "".join(f"- Use widget {n} for {title}.\n" for n in range(count)) + "\n"
    )


def test_description_leaves_before_the_rules_of_one_subject(fit):
    text = INTRO + needed(100) + manual("Cart", 50) + lines("Tables", 50)
    assert fit({"CLAUDE.md": text, **CODE})["files"] == ["CLAUDE.md", "agent-docs/tables.md"]


@pytest.mark.parametrize(
    ("title", "general", "moves"),
    [("Cart", 160, True), ("Code style", 160, False), ("Cart", 220, False)],
)
def test_rules_leave_only_if_they_have_a_subject_and_that_meets_the_limit(
    fit, title, general, moves
):
    text = INTRO + needed(general) + manual(title, 40)
    plan = fit({"CLAUDE.md": text, **CODE}, code=0 if moves else 1)
    assert bool(plan["files"]) == moves


def test_the_rules_that_open_a_manual_stay_as_its_summary(repo, fit):
    opening = "## Cart\n\n**Always prefer widgets.** Use them everywhere.\n\n"
    start = INTRO + needed(160) + opening
    fit({"CLAUDE.md": f"{start}#{manual('Rows', 40)}#{manual('Sums', 40)}", **CODE})
    sentence = pointer("cart", topics="Rows, Sums").replace("read", "read and follow")
    assert repo.read("CLAUDE.md") == f"{start}{sentence}\n\n"
    assert repo.read("agent-docs/cart.md").startswith("# Cart\n\n## Rows\n")


@pytest.mark.parametrize(
    "text",
    [
        lines("Checklist", 50),
        lines("CRITICAL", 50),
        f"## Mandatory steps\n\n#{lines('Ports', 50)}",
        f"## Questions\n\n#{lines('1. Ports', 50)}### 2. Tests\n\n`make test`\n",
        f"{lines('What to Avoid', 50)}Never log a key.\n",
    ],
    ids=[
        "a checklist",
        "stressed",
        "under a mandate",
        "part of a series",
        "rules with no occasion",
    ],
)
def test_what_no_pointer_could_stand_for_stays(fit, text):
    assert fit({"CLAUDE.md": INTRO + needed(160) + text}, code=1)["files"] == []


def test_a_topic_moves_whole_though_a_part_would_do(repo, fit):
    topic = f"## Billing\n\n#{lines('Invoices', 40)}#{lines('Refunds', 40)}"
    plan = fit({"CLAUDE.md": INTRO + needed(110) + topic})
    assert plan["files"] == ["CLAUDE.md", "agent-docs/billing.md"]


def test_nothing_leaves_a_file_that_would_meet_none_of_its_limits(repo):
    text = INTRO + needed(220) + lines("Tables", 160)
    run = repo.write({"CLAUDE.md": text}).run("fit", "--write")
    assert (run.code, repo.read("CLAUDE.md")) == (1, text)
    assert "   CLAUDE.md: 392 lines, still over the limit of 200\n" in run.out


def test_reference_text_leaves_to_meet_one_limit_of_two(fit):
    config = "budgets: {file: {warn: 1000, fail: 2500}}\n"
    text = INTRO + needed(220) + lines("Tables", 160)
    plan = fit({".contextcap.yaml": config, "CLAUDE.md": text}, code=1)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/tables.md"]
    assert [unmet["unit"] for unmet in plan["unmet"]] == ["line"]


RELEASING = """\
## Releasing

Maintainers cut a release about once a month.

1. Bump the version in `pyproject.toml` and add the date to the changelog.
2. Open a pull request named after the version.
3. Tag the merge commit, and wait for the publish workflow.
4. Check that the wheel and the image are in their registries.
5. Announce the release, with a link to its notes.

"""
WAY_OF_WORKING = """\
## Working here

- Read the code around a change before you make it.
- Keep changes small, and do not reformat unrelated code.
- Never commit secrets.
- Ask before adding a dependency.
- Every fix needs a test that fails without it.
- Prefer plain functions to classes.
- Say what you did not verify.

"""


@pytest.mark.parametrize("text", [RELEASING + WAY_OF_WORKING, WAY_OF_WORKING + RELEASING])
def test_a_rare_procedure_leaves_before_general_habits_under_any_title(fit, text):
    plan = fit({"CLAUDE.md": INTRO + needed(172) + text})
    assert plan["files"] == ["CLAUDE.md", "agent-docs/releasing.md"]


@pytest.mark.parametrize(("held", "free"), [("Xa rows", "Xb rows"), ("Xb rows", "Xa rows")])
@pytest.mark.parametrize(
    ("others", "line"),
    [
        ({"help/{name}.md": "Other rows."}, ""),
        ({"run.sh": "# See {title} in CLAUDE.md.\n"}, ""),
        ({}, "Update this CLAUDE.md when they change.\n\n"),
        ({}, "| Never edit `a.py` by hand. |\n|---|\n\n"),
        ({}, "It is as in the long section above.\n\n"),
        ({}, "Keys must be read as those above are.\n\n"),
    ],
    ids=[
        "a namesake",
        "it is cited",
        "it names its file",
        "a rule in a table",
        "above",
        "a rule that leans",
    ],
)
def test_of_two_like_sections_the_one_that_would_be_missed_stays(
    repo, fit, held, free, others, line
):
    names = {"title": held, "name": held.lower().replace(" ", "-")}
    repo.write({path.format(**names): text.format(**names) for path, text in others.items()})
    sections = "".join(lines(one, 40) + line * (one == held) for one in ("Xa rows", "Xb rows"))
    repo.write({"CLAUDE.md": INTRO + needed(120) + sections}).commit()
    assert fit({})["files"] == ["CLAUDE.md", f"agent-docs/{free.lower().replace(' ', '-')}.md"]


def test_a_section_stays_whose_marker_a_script_reads(repo, fit):
    text = f"{INTRO}{lines('Counts', 90)}<!-- @route-count -->12\n\n{lines('Tables', 120)}"
    repo.write({"CLAUDE.md": text, "sync.json": '{"route-count": {"CLAUDE.md": 1}}'}).commit()
    assert fit({})["files"] == ["CLAUDE.md", "agent-docs/tables.md"]


def test_no_rule_leaves_for_one_limit_while_the_file_fails_another(fit):
    config = "budgets: {file: {warn: 1000, fail: 2000}}\n"
    text = INTRO + needed(220) + manual("Cart", 50)
    assert fit({".contextcap.yaml": config, "CLAUDE.md": text, **CODE}, code=1)["files"] == []


def test_a_second_list_of_build_commands_stays(fit):
    more = "".join(f"make {name}/build\n" for name in "abcd")
    commands = f"## Start\n\n`make build`\n\n{needed(170)}## Parts\n\n```sh\n{more * 8}```\n"
    assert fit({"CLAUDE.md": INTRO + commands}, code=1)["files"] == []


def test_a_first_paragraph_that_says_when_stays_with_its_command(repo, fit):
    opening = "## Notes\n\nAfter each change, a note is due:\n\n```sh\nnote --new\n```\n\n"
    start = INTRO + needed(160) + opening
    fit({"CLAUDE.md": start + "".join(f"- Kind {n} is for one job.\n" for n in range(50))})
    assert repo.read("CLAUDE.md") == f"{start}{pointer('notes')}\n"


def test_a_precaution_is_repeated_below_the_pointer(repo, fit):
    rule = "**Before touching `keys/`**, read [the notes](README.md)."
    fit({"CLAUDE.md": f"{INTRO}{needed(99)}{lines('Keys', 99)}> {rule}\n", "README.md": "Notes.\n"})
    assert repo.read("CLAUDE.md").endswith(f"\n\n- {rule}\n")


def test_a_firm_rule_is_repeated_below_the_pointer(repo, fit):
    rule = "**Never drop an old key** from the table. Only a migration may."
    plan = fit({"CLAUDE.md": f"{INTRO}{lines('Keys', 200)}{rule}\n"})
    assert plan["moved_constraints"] == []
    sentence = pointer("keys").replace("read", "read and follow")
    assert repo.read("CLAUDE.md") == f"{INTRO}## Keys\n\n{sentence}\n\n- {rule}\n"


@pytest.mark.parametrize(
    "text",
    [
        "**Old keys** (before version 2)\n\n- Never drop one from the table.\n",
        "Windows:\n\n- Never use symlinks.\n",
        "_Windows:_\n\n- Never use symlinks.\n",
        "### Wrong\n\n- Never retry a charge.\n",
        "".join(f"- Never drop key {n}.\n" for n in range(5)),
        "Never write this:\n\n```python\nif key:\n    drop(key)\n```\n",
    ],
    ids=["under a label", "on a condition", "in italics", "only shown", "one of many", "with code"],
)
def test_a_rule_that_would_mislead_by_itself_is_not_repeated(repo, fit, text):
    plan = fit({"CLAUDE.md": f"{INTRO}{needed(99)}{lines('Keys', 99)}More.\n\n{text}"})
    assert "Never" not in repo.read("CLAUDE.md")
    assert plan["moved_constraints"]


def test_a_rule_that_is_repeated_under_its_title_is_not_said_to_leave(repo, fit):
    parts = f"#{lines('Rows', 50)}Never drop an old key.\n\n#{lines('Sums', 50)}"
    plan = fit({"CLAUDE.md": f"{INTRO}{needed(180)}## Cart\n\n{parts}"})
    assert "- **Rows:** Never drop an old key.\n" in repo.read("CLAUDE.md")
    assert plan["moved_constraints"] == []


@pytest.mark.parametrize(
    "test",
    [
        'assert section_of("CLAUDE.md")("Locales")\n',
        'assert "Row 77 of Loc" in read("CLAUDE.md")\n',
    ],
)
def test_a_section_that_a_test_reads_stays(repo, fit, test):
    text = INTRO + lines("Locales", 90) + lines("Tables", 120)
    repo.write({"CLAUDE.md": text, "tests/test_docs.py": test}).commit()
    repo.git("config", "color.ui", "always")
    assert fit({})["files"] == ["CLAUDE.md", "agent-docs/tables.md"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_plan_says_whether_an_agent_is_still_cut_off(repo, newline):
    config = {".codex/config.toml": "project_doc_max_bytes = 1500\n"}
    text = section("Principles") + section("A") + "One more.\n"
    repo.write({"AGENTS.md": text.replace("\n", newline).encode(), **config})
    before = len(snapshot(repo)["AGENTS.md"])
    printed = repo.run("fit", "--write").out
    after = len(snapshot(repo)["AGENTS.md"])
    assert f"Codex: {before:,} -> {after:,} bytes, now within the limit of 1,500\n" in printed
    assert "only part" not in printed
    printed = repo.write({"AGENTS.md": section("Principles", 40)}).run("fit").out
    assert "of 12,000, but only part of its instructions is read\n" in printed
    assert "still over the limit of 1,500, so the rest is cut off\n" in printed


def test_no_duplicate_is_removed_in_favour_of_text_that_leaves(repo, fit):
    text = f"## Log\n\n#{section('Old')}#{section('New')}## Rules\n\n{prose('old')}\n"
    plan = fit({"CLAUDE.md": text}, "--budget", 300)
    assert plan["written"]
    assert repo.read("CLAUDE.md").count(prose("old")) == 1


def test_the_tokens_of_a_file_that_is_cut_off_are_those_of_all_of_it(repo):
    config = "budgets: {file: {warn: 200, fail: 400}, on_demand: {warn: 6000}}\n"
    repo.write({".contextcap.yaml": config})
    repo.write({"AGENTS.md": section("Principles") + section("A", 90)})
    before = repo.load(agent="codex")["startup_tokens"]
    repo.write({".codex/config.toml": "project_doc_max_bytes = 2500\n"})
    printed = repo.run("fit", "--write", "--agent", "codex").out
    after = repo.load(agent="codex")["startup_tokens"]
    assert f"AGENTS.md: {before:,} -> {after:,} tokens, now within the limit of 400\n" in printed


@pytest.mark.parametrize("when", ["before every commit", "before you push", "before committing"])
def test_a_step_that_every_change_takes_stays(fit, when):
    text = f"{INTRO}{lines('Scanner', 90)}Run `scan` {when}.\n\n{lines('Tables', 120)}"
    assert fit({"CLAUDE.md": text})["files"] == ["CLAUDE.md", "agent-docs/tables.md"]


def test_a_path_in_a_command_does_not_confine_rules_to_its_folder(repo, fit):
    others = {f"web/{number}.py": "" for number in range(30)}
    commands = "```sh\npython tax/a.py\npython tax/b.py\n```\n\n"
    repo.write({"CLAUDE.md": section("Principles") + commands + section("B", 90), **CODE, **others})
    assert moved(repo, fit, 100) == ["agent-docs/b.md"]
