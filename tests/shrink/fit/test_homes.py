"""Where a section goes, and how its pointer and its links read."""

import tarfile

import pytest

from shrink.fit.fit_samples import PROCEDURE, edits, pointer, prose, section, snapshot
from support import skill

RULES = "".join(f"- Never let widget {n} fetch its own data.\n" for n in range(30))
WEB = f"## Frontend (`web/`)\n\n{RULES}\n"
CODE = {"web/app.ts": "", "api/main.py": ""}


def warnings(repo):
    return [finding for finding in repo.findings() if finding[1] != "note"]


@pytest.mark.parametrize(
    ("agent", "file", "rule", "scope"),
    [
        ("claude", "CLAUDE.md", ".claude/rules/frontend.md", 'paths: "web/**"'),
        ("cursor", ".cursorrules", ".cursor/rules/frontend.mdc", "globs: web/**"),
        (
            "copilot",
            ".github/copilot-instructions.md",
            ".github/instructions/frontend.instructions.md",
            'applyTo: "web/**"',
        ),
    ],
)
def test_a_heading_that_gives_a_folder_joins_the_scoped_rules(repo, fit, agent, file, rule, scope):
    repo.write({rule.replace("frontend", "api"): f"---\n{scope.replace('web', 'api')}\n---\nHi.\n"})
    plan = fit({file: WEB + section("A", 5), **CODE}, "--budget", 300, "--agent", agent)
    assert [step["kind"] for step in plan["steps"]] == ["rule"]
    assert repo.read(rule).startswith(f"---\n{scope}\n")
    assert repo.read(rule).endswith(f"---\n\n# Frontend (`web/`)\n\n{RULES}")
    assert repo.run("why", rule, "--format", "json").json["loaded"]
    assert warnings(repo) == []


@pytest.mark.parametrize(
    "text",
    [
        section("The API") + "Call `api/main.py` through `api/client.py`.\n",
        section("The API (`api/`)") + "Call it from `web/app.ts` only.\n",
    ],
    ids=["only its text names the folder", "its callers are elsewhere"],
)
def test_text_about_a_module_is_not_scoped_to_it(repo, fit, text):
    repo.write({".claude/rules/web.md": "---\npaths: web/**\n---\nHi.\n", "api/client.py": ""})
    plan = fit({"CLAUDE.md": text, **CODE}, "--budget", 200)
    assert plan["files"] == ["CLAUDE.md", ".claude/docs/the-api.md"]


@pytest.mark.parametrize(
    ("others", "new"),
    [
        ({}, "agent-docs/data-model.md"),
        ({"docs/agents/named.md": "X."}, "docs/agents/data-model.md"),
        ({"docs/agents/crewai.md": "A guide for users."}, "agent-docs/data-model.md"),
        ({"agent-docs/crewai.md": "A guide for users."}, "agent_docs/data-model.md"),
        ({".claude/docs/x.md": "X."}, ".claude/docs/data-model.md"),
        ({"docs/x.md": "X."}, "docs/agents/data-model.md"),
        ({"docs/english/x.md": "A site."}, "agent-docs/data-model.md"),
        ({".claude/settings.json": "{}"}, ".claude/docs/data-model.md"),
        ({"docs/x.md": "X.", "docs/index.md": "A site."}, "agent-docs/data-model.md"),
        ({"docs/x.md": "---\ntitle: A site\n---\n"}, "agent-docs/data-model.md"),
        ({"notes/ONE_A.md": "1", "notes/TWO_B.md": "2"}, "agent-docs/data-model.md"),
        (
            {".claude/docs/ONE_A.md": "1", ".claude/docs/TWO_B.md": "2"},
            ".claude/docs/DATA_MODEL.md",
        ),
        ({"notes/001-a.md": "1", "notes/002-b.md": "2"}, "agent-docs/data-model.md"),
    ],
)
def test_a_document_goes_where_the_others_are(repo, fit, others, new):
    named = " ".join(f"See `{path}`." for path in others if "notes/" in path or "named" in path)
    plan = fit({"CLAUDE.md": f"{named}\n\n{section('Data model')}", **others}, "--budget", 150)
    assert plan["files"] == ["CLAUDE.md", new]
    assert warnings(repo) == []


def test_a_folder_of_the_houses_own_takes_it_if_the_file_points_there(fit):
    others = {f".agent_notes/{name}.md": "X." for name in "xyz"}
    named = " ".join(f"See `{path}`." for path in others)
    plan = fit({"CLAUDE.md": f"{named}\n\n{section('Schema')}", **others}, "--budget", 150)
    assert plan["files"] == ["CLAUDE.md", ".agent_notes/schema.md"]


@pytest.mark.parametrize(
    ("folder", "new"),
    [
        ("dev-docs", "dev-docs/schema.md"),
        ("src/defaults/agents", "agent-docs/schema.md"),
        ("devices", "agent-docs/schema.md"),
    ],
)
def test_a_folder_for_developers_takes_it_but_none_among_the_code(fit, folder, new):
    others = {f"{folder}/{name}.md": "X." for name in "xy"}
    named = " ".join(f"See `{path}`." for path in others)
    plan = fit({"CLAUDE.md": f"{named}\n\n{section('Schema')}", **others}, "--budget", 150)
    assert plan["files"] == ["CLAUDE.md", new]


@pytest.mark.parametrize("flags", [(), ("--detail-dir", "my docs"), ("--detail-dir", "help")])
@pytest.mark.parametrize(
    ("path", "line"), [("CLAUDE.md", "/CLAUDE.md"), ("a/CLAUDE.md", "C*.md text")]
)
def test_what_archives_left_out_stays_out_of_them(repo, fit, flags, path, line):
    repo.write({".gitattributes": f"{line} export-ignore\r\n".encode(), "help/x.sql": ""})
    assert fit({path: section("Schema")}, "--budget", 150, *flags)["written"]
    repo.commit()
    repo.git("archive", "-o", "../all.tar", "HEAD")
    with tarfile.open(repo.path.parent / "all.tar") as archive:
        assert [one.name for one in archive if one.isfile()] == [".gitattributes", "help/x.sql"]


def test_attributes_that_are_not_utf_8_are_left_as_they_are(repo, fit):
    attributes = b"# caf\xe9\nCLAUDE.md export-ignore\n"
    fit({"CLAUDE.md": section("Schema"), ".gitattributes": attributes}, "--budget", 150)
    assert snapshot(repo)[".gitattributes"] == attributes


def test_a_file_that_is_read_through_a_symlink_points_from_the_root(repo, fit):
    repo.write({"ai/main.md": f"See *Schema*, and *Keys* below.\n\n{section('Schema')}### Keys\n"})
    (repo.path / "CLAUDE.md").symlink_to("ai/main.md")
    (new,) = set(fit({}, "--budget", 150)["files"]) - {"ai/main.md"}
    pointed = f"## Schema\n\nWhen a task involves schema, read `{new}`.\n"
    assert repo.read("CLAUDE.md") == f"See *Schema*, and *Keys* (`{new}`).\n\n{pointed}"


def test_an_index_that_is_read_through_a_symlink_gains_a_path_from_the_root(repo, fit):
    rows = "".join(f"| {name} | [{name}.md](agent-docs/{name}.md) |\n" for name in "xy")
    text = f"{section('Schema')}## Guides\n\n| Topic | File |\n|---|---|\n{rows}"
    repo.write({"ai/main.md": text, "ai/agent-docs/x.md": "X.", "ai/agent-docs/y.md": "Y."})
    (repo.path / "CLAUDE.md").symlink_to("ai/main.md")
    (new,) = set(fit({}, "--budget", 200)["files"]) - {"ai/main.md"}
    assert repo.read("CLAUDE.md").endswith(f"| Schema | `{new}` |\n")


def test_a_link_that_lacks_its_scheme_is_left_as_it_is(repo, fit):
    fit({"CLAUDE.md": section("Schema") + "[More](example.com/more)\n"}, "--budget", 150)
    assert "[More](example.com/more)" in repo.read("agent-docs/schema.md")


@pytest.mark.parametrize(("width", "rows"), [(60, 3), (34, 2)])
def test_a_padded_index_gains_a_row_only_if_that_is_as_wide(repo, fit, width, rows):
    cells = [("Topic", "File"), ("-" * 9, "-" * width)]
    cells += [(name, f"[{name}.md](agent-docs/{name}.md)") for name in "xy"]
    table = "".join(f"| {topic:9} | {file:{width}} |\n" for topic, file in cells)
    files = {"agent-docs/x.md": "X.", "agent-docs/y.md": "Y."}
    fit({"CLAUDE.md": f"{section('Billing')}## Guides\n\n{table}", **files}, "--budget", 200)
    lines = [line for line in repo.read("CLAUDE.md").splitlines() if line.startswith("|")]
    assert [len(line) for line in lines] == [width + 16] * (rows + 2)


def test_an_index_table_gains_a_row(repo, fit):
    table = "## Guides\n\n| Topic | File |\n|---|---|\n"
    table += "".join(f"| **{name}** | [{name}.md](agent-docs/{name}.md) |\n" for name in "xy")
    files = {"agent-docs/x.md": "X.", "agent-docs/y.md": "Y."}
    fit({"CLAUDE.md": section("Billing") + table, **files}, "--budget", 170)
    row = "| **Billing** | [billing.md](agent-docs/billing.md) |\n"
    assert repo.read("CLAUDE.md") == f"## Billing\n\n{pointer('billing')}\n\n{table}{row}"


def test_a_new_document_has_the_licence_of_its_source(repo, fit):
    licence = "<!--\nSPDX-License-Identifier: MIT\n-->\n\n"
    fit({"CLAUDE.md": licence + section("A")}, "--budget", 120)
    assert repo.read("agent-docs/a.md") == f"{licence}# A\n\n{prose('a')}\n"


def test_a_table_of_skills_gains_no_row(repo, fit):
    table = "## Skills\n\n| Skill | File |\n|---|---|\n"
    table += "".join(f"| {name} | `agent-docs/{name}/SKILL.md` |\n" for name in "xyz")
    files = {f"agent-docs/{name}/SKILL.md": skill(name) for name in "xyz"}
    fit({"CLAUDE.md": section("Billing") + table, **files}, "--budget", 190)
    assert repo.read("CLAUDE.md") == f"## Billing\n\n{pointer('billing')}\n\n{table}"


def test_a_pointer_names_the_folder_that_its_text_is_about(repo, fit):
    others = {f"web/{n}.ts": "" for n in range(9)} | {"db/a.sql": "", "db/b.sql": ""}
    fit(
        {"CLAUDE.md": section("Schema") + "`db/a.sql` precedes `db/b.sql`.\n", **others},
        "--budget",
        200,
    )
    assert repo.read("CLAUDE.md") == (
        "## Schema\n\nBefore changing anything under `db/`, or when a task involves schema, "
        "read [schema.md](agent-docs/schema.md).\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "```sh\npython bin/a.py\n./bin/b.sh\n```\n",
        "Use `python bin/a.py`.\nThen `./bin/b.sh`.\n",
        "`bin/a.py` replaces `bin/b.sh`.\n\n```sh\npython bin/a.py\n```\n",
    ],
)
def test_a_pointer_makes_no_rule_of_the_paths_in_commands(repo, fit, text):
    others = {f"web/{n}.ts": "" for n in range(9)} | {"bin/a.py": "", "bin/b.sh": ""}
    fit({"CLAUDE.md": section("Schema") + text, **others}, "--budget", 200)
    assert repo.read("CLAUDE.md") == f"## Schema\n\n{pointer('schema')}\n"


@pytest.mark.parametrize("count", [3, 60])
def test_a_pointer_lists_every_subsection_that_left_or_none(repo, fit, count):
    titles = ["Mixed keys", "Step 1 — Examples", *(f"Table number {n}" for n in range(count))]
    parts = "".join(f"#{section(title, 2)}##{section('Detail', 1)}" for title in titles)
    fit({"CLAUDE.md": f"## Schema\n\n{parts}"}, "--budget", 130)
    topics = f"Mixed keys, Examples, {', '.join(titles[2:])}" if count == 3 else ""
    assert repo.read("CLAUDE.md").rstrip().endswith(pointer("schema", topics=topics))


@pytest.mark.parametrize(
    ("text", "when"),
    [
        (section("Plan System (Lite)"), "When a task involves plan system"),
        (
            f"## Docker Images\n\nWe use Docker. {prose('a')}\n",
            "When a task involves Docker images",
        ),
        (section("Markdown Style"), "When a task involves markdown style"),
        (section("Kotlin Style"), "Before writing or changing code"),
        (section("Key Files"), "To find where code lives"),
        (section("Release Process"), "Before you prepare a release"),
        (section("Common Issues"), "When something fails or behaves oddly"),
        (
            f"## Important Notes\n\n#{section('Billing')}#{section('Mail')}",
            "When a task involves billing or mail",
        ),
        (section("Frontend: Turbo First"), 'When a task involves "Frontend: Turbo First"'),
        (
            f"## Workflows\n\n#{section('Adding a Route')}#{section('Debugging Jobs')}",
            "When a task involves adding a route or debugging jobs",
        ),
        (
            "## Layout\n\n" + "".join(f"- `web/{n}.ts` draws page {n}.\n" for n in range(12)),
            "To find where code lives under `web/`",
        ),
        (
            section("Jobs") + "`db/a.sql` and `db/b.sql` feed `mail/a.py`.\n",
            "Before changing anything under `db/` or `mail/`, or when a task involves jobs",
        ),
        (
            section("Jobs (`db/`)") + "They call `mail/a.py` and `web/1.ts`.\n",
            "Before changing anything under `db/`, or when a task involves jobs",
        ),
        (
            "## Plans\n\n"
            + "".join(f"- Soon we redo `web/{n}.ts`, page {n}.\n" for n in range(12)),
            "When a task involves plans",
        ),
    ],
    ids=[
        "a subject",
        "a name",
        "a style of text",
        "a style of code",
        "files",
        "a release",
        "trouble",
        "no subject",
        "no phrase",
        "activities",
        "a map",
        "two folders",
        "its heading",
        "no map",
    ],
)
def test_a_pointer_says_when_in_the_terms_of_the_task_or_the_paths(repo, fit, text, when):
    code = {f"web/{n}.ts": "" for n in range(12)} | {
        "db/a.sql": "",
        "db/b.sql": "",
        "mail/a.py": "",
    }
    fit({"CLAUDE.md": text, **code}, "--budget", 140)
    assert repo.read("CLAUDE.md").split("\n")[2].startswith(f"{when}, read [")


def test_no_new_document_is_over_the_budget_on_demand(repo, fit):
    parts = "".join(f"#{section(name, 50)}" for name in "ABC")
    config = "budgets: {on_demand: {warn: 1000}}\n"
    plan = fit({".contextcap.yaml": config, "CLAUDE.md": f"## Parts\n\n{parts}"}, "--budget", 300)
    assert plan["files"] == ["CLAUDE.md", *(f"agent-docs/{name}.md" for name in "abc")]
    assert warnings(repo) == []


def test_each_pointer_stays_where_its_section_stood(repo, fit):
    text = "".join(f"{section(name)}---\n\n" for name in "ABCDE")
    text = text.replace("A\n\n", f"A\n\n{prose('long')} ")
    fit({"CLAUDE.md": f"## Intro\n\nHi.\n\n---\n\n{text}The end.\n"}, "--budget", 200)
    left = "".join(f"## {name.upper()}\n\n{pointer(name)}\n\n---\n\n" for name in "abcde")
    assert repo.read("CLAUDE.md") == f"## Intro\n\nHi.\n\n---\n\n{left}The end.\n"


def test_no_skill_where_it_would_overflow_the_listing(repo, fit):
    config = "limits: {claude: {listing_characters: 60}}\n"
    repo.write({".contextcap.yaml": config, ".claude/skills/s/SKILL.md": skill("s")})
    assert edits(fit({"CLAUDE.md": PROCEDURE}, "--budget", 250)) == [("extract", "CLAUDE.md")]
    assert warnings(repo) == []


def test_subsections_leave_from_around_the_commands(repo, fit):
    parts = "".join(f"#{section(name, 80)}" for name in "ABC")
    staying = "### Tests\n\n`make test`\n"
    fit({"CLAUDE.md": f"## Parts\n\n{parts}{staying}"}, "--budget", 300)
    left = f"{pointer('parts', topics='A, B, C')}\n\n"
    assert repo.read("CLAUDE.md") == f"## Parts\n\n{left}{staying}"
    assert repo.read("agent-docs/parts.md") == f"# Parts\n\n{parts}".replace("###", "##")[:-1]
    assert warnings(repo) == []


def test_links_to_a_heading_follow_it_from_every_file(repo, fit):
    moving = f"## A\n\n#{section('Setup')}#{section('Use')}[b](#b)\n\n---\n\n"
    staying = "## B\n\n[first](#setup) [second](#setup-1)\n\n### Setup\n"
    guide = "[a](../CLAUDE.md#a) [use](../CLAUDE.md#use)\n"
    plan = fit({"CLAUDE.md": moving + staying, "help/guide.md": guide}, "--budget", 200)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/a.md", "help/guide.md"]
    assert repo.read("CLAUDE.md") == (
        f"## A\n\n{pointer('a', topics='Setup, Use')}\n\n---\n\n"
        "## B\n\n[first](agent-docs/a.md#setup) [second](#setup)\n\n### Setup\n"
    )
    assert repo.read("agent-docs/a.md") == (
        f"# A\n\n{section('Setup')}{section('Use')}[b](../CLAUDE.md#b)\n"
    )
    assert repo.read("help/guide.md") == "[a](../CLAUDE.md#a) [use](../agent-docs/a.md#use)\n"


def test_no_move_parts_a_tag_from_its_closing(repo, fit):
    text = f"## A\n\n<details>\n\n{prose('a')}\n\n## B\n\n{prose('b')}\n\n</details>\n"
    assert fit({"CLAUDE.md": text}, "--budget", 300, code=1)["files"] == []


@pytest.mark.parametrize(
    ("title", "sentence", "words"),
    [
        ("数据库", "每个租户在表中占一行。", "任务涉及数据库时，请先阅读 {}。"),
        ("資料庫", "每個租戶在這個表中佔一行。", "任務涉及資料庫時，請先閱讀 {}。"),
        (
            "構成",
            "テナントごとに行があります。",
            "「構成」に関わる作業では、先に {} を読んでください。",
        ),
        ("Daten", "Das ist die Tabelle. ", "Bei Aufgaben zum Thema Daten zuerst {} lesen."),
        ("Δεδομένα", "Ο πίνακας έχει μία γραμμή. ", "Δεδομένα → {}"),
        ("Kişi", " ".join(f"Ağaç{n} da düğüm{n} için." for n in range(20)), "Kişi → {}"),
        ("ES5", "Targets ES5, ES6, ES 2020, y-axis. ", "When a task involves ES5, read {}."),
    ],
)
def test_a_pointer_speaks_the_language_of_its_file(repo, fit, title, sentence, words):
    new = fit({"CLAUDE.md": f"## {title}\n\n{sentence * 50}\n"}, "--budget", 200)["files"][1]
    link = f"[{new.removeprefix('agent-docs/')}]({new})"
    assert repo.read("CLAUDE.md") == f"## {title}\n\n{words.format(link)}\n"


def test_a_section_in_another_language_gets_a_pointer_in_that_of_the_file(repo, fit):
    text = f"{section('Principles', 60)}## Datos\n\n{'Es el mapa de los datos. ' * 30}\n"
    repo.write({"CLAUDE.md": text})
    fit({}, "--budget", repo.load()["startup_tokens"] - 100)
    assert "\nWhen a task involves datos, read" in repo.read("CLAUDE.md")


@pytest.mark.parametrize(
    ("title", "name"),
    [("架构 (Architecture)", "architecture"), ("Redis の設定", "redis"), ("Données", "donnees")],
)
def test_a_name_is_ascii_like_the_others_where_the_title_allows(fit, title, name):
    assert (
        fit({"CLAUDE.md": section(title)}, "--budget", 200)["files"][1] == f"agent-docs/{name}.md"
    )


def test_a_nested_file_keeps_its_documents_as_the_root_does(fit):
    plan = fit({"docs/x.md": "X.", "pkg/CLAUDE.md": section("A")}, "--budget", 100)
    assert plan["files"] == ["pkg/CLAUDE.md", "pkg/docs/agents/a.md"]


def test_a_heading_that_says_when_is_not_called_an_area(repo, fit):
    fit({"CLAUDE.md": section("Before pushing")}, "--budget", 200)
    assert "\nBefore pushing, read [before-pushing.md](" in repo.read("CLAUDE.md")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("see *Indexes* below", "Indexes"),
        ("as the Indexes section says", "Indexes"),
        ('see "Old columns"', "Old columns"),
        ("「Indexes」を参照", "Indexes"),
        ("as in the indexes below", "indexes"),
        ("(Indexes, below)", "Indexes"),
        ("see the Indexes near the end", "Indexes"),
        ("see Indexes.md", None),
        ("`grep 'x see Indexes. y'`", None),
        ("[there see Indexes. Do](x)", None),
        ("as in the example below", None),
        ("see *Schema* below", None),
        ("we like *Indexes*", None),
        ("**Indexes**: each key has one. See the database", None),
        ('see that "Indexes" is spelled so', None),
    ],
)
def test_the_plan_lists_words_that_name_text_in_another_file(repo, fit, words, name):
    moving = f"## Schema\n\n**Old columns (all):** {prose('old')}\n\n#{section('Indexes')}"
    repo.write({"CLAUDE.md": f"Hello.\nAnd {words}.\n\n{moving}"})
    printed = repo.run("fit", "--budget", 200).out
    assert (f'CLAUDE.md:2 names "{name}", which is in agent-docs/' in printed) == bool(name)
    places = {"path": "CLAUDE.md", "holder": "CLAUDE.md", "destination": "agent-docs/schema.md"}
    expected = [{"line": 2, "name": name, **places}] if name else []
    assert fit({}, "--budget", 200)["cross_references"] == expected


def test_words_that_name_text_in_another_file_become_a_link(repo, fit):
    text = f"Hello.\nSee *Indexes* below.\n\n## Schema\n\n#{section('Indexes')}#{section('Keys')}"
    fit({"CLAUDE.md": text}, "--budget", 150)
    assert "\nSee [*Indexes*](agent-docs/schema.md).\n" in repo.read("CLAUDE.md")


def test_a_section_that_leans_on_the_one_above_is_the_last_to_go(repo, fit):
    leaning = f"## B\n\nAs shown above. {prose('b')}\n\n"
    repo.write({"CLAUDE.md": section("A") + leaning + section("C", 30)})
    plan = fit({}, "--budget", repo.load()["startup_tokens"] - 100)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/c.md"]


def test_numbered_sections_keep_their_headings_and_name_files_without_the_number(repo, fit):
    titles = ["I. Keys", "II. Views", "III. Jobs", "IV. Mail"]
    plan = fit({"CLAUDE.md": "".join(section(title, 40) for title in titles)}, "--budget", 250)
    assert [line[3:] for line in repo.read("CLAUDE.md").split("\n") if "##" in line] == titles
    assert plan["files"][1] == "agent-docs/keys.md"


def test_a_vague_title_is_given_with_the_one_above(repo, fit):
    fit({"CLAUDE.md": f"## Mail\n\n`make test`\n\n#{section('Examples')}"}, "--budget", 150)
    assert pointer("mail-examples") in repo.read("CLAUDE.md")


def test_the_sections_of_a_rule_are_named_after_it(fit):
    plan = fit({".claude/rules/db.md": section("Keys") + section("Views")}, "--budget", 200)
    assert plan["files"][1:] == ["agent-docs/db-keys.md", "agent-docs/db-views.md"]


def test_a_budget_clears_the_line_limit_where_the_headings_alone_pass_it(repo, fit):
    fit({"CLAUDE.md": "".join(section(f"T{n}", 3) for n in range(70))}, "--budget", 12_000)
    kept, moved = repo.read("CLAUDE.md"), repo.read("agent-docs/reference.md")
    assert kept.count("\n") <= 196
    assert kept.count("## Reference") == 1
    assert kept.count("## T") + moved.count("## T") == 70
