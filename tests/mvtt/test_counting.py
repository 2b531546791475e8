import pytest

from mvtt.building import ARTIFACTS, CONTEXT, CORE_ENTRY, INDEX, Workspace, entry
from support import needs_symlinks, words

MANIFEST = "knowledge/core/manifest.yaml"


@pytest.mark.parametrize("root", [".ai-agents", ".mvtt"])
def test_every_category_under_each_root(repo, root):
    workspace = Workspace(repo, root).write(
        {
            INDEX: "projects: []",
            CONTEXT: 20,
            "knowledge/project/terms.md": 100,
            "knowledge/principle/vat.md": 200,
            "knowledge/project/logs.md": 400,
            f"{ARTIFACTS}/20260101-a/design.md": 1000,
            f"{ARTIFACTS}/_ad-hoc-review/deep/review.md": 500,
            f"{ARTIFACTS}/loose.md": 7,
            f"{ARTIFACTS}/_archived/20250101-b/design.md": 50_000,
            "skills/_templates/output.md": 50_000,
        }
    )
    workspace.register(
        {"_all": [entry("terms.md")], "till": [entry("vat.md", source="knowledge/principle")]},
        fix={"till": [entry("logs.md", "gone.md")]},
    )
    assert workspace.categories() == {
        "Index": (1, 3),
        "Semantic Context": (1, 20),
        "Shared Knowledge": (2, 300),
        "Per-Skill Knowledge": (1, 400),
        "Artifacts": (3, 1507),
    }
    report = workspace.report()
    assert (report["root"], report["total_tokens"]) == (root, 2230)
    assert [file["tokens"] for file in report["largest_files"]] == [1000, 500, 400, 200, 100]
    assert report["largest_files"][2] == {
        "path": f"{root}/knowledge/project/logs.md",
        "tokens": 400,
        "category": "Per-Skill Knowledge",
        "status": "healthy",
    }


def test_characters_are_rounded_up_for_each_file(workspace):
    workspace.share({"a.md": "a", "b.md": "12345", "c.md": "语言模型🟢"})
    assert workspace.report()["total_tokens"] == 1 + 2 + 2


def test_a_chosen_tokenizer_replaces_the_estimate(workspace):
    workspace.write({CONTEXT: words(4001)})
    assert workspace.report()["total_tokens"] == 2001
    report = workspace.report("--tokenizer", "cl100k_base")
    assert (report["total_tokens"], report["status"]) == (4001, "borderline")
    workspace.repo.write({".contextcap.yaml": "tokenizer: cl100k_base"})
    assert (workspace.report()["total_tokens"], workspace.findings()) == (2001, [])
    assert workspace.findings("--tokenizer", "cl100k_base") == [("mvtt-file-budget", "warning")]


def test_a_file_counts_once_but_shows_wherever_it_is_bound(workspace):
    workspace.write({"knowledge/project/a.md": 100, "knowledge/project/b.md": 30, CONTEXT: 3500})
    workspace.register(
        {"_all": [entry("b.md", "./b.md"), entry("_generated/project-context.md")]},
        fix=[entry("a.md")],
        review=[entry("project/a.md", "project/b.md", source="knowledge/")],
    )
    report = workspace.report()
    assert (report["total_tokens"], report["status"]) == (3630, "healthy")
    costs = [(row["name"], row["tokens"]) for row in report["skills"]]
    assert costs == [(None, 3530), ("mvt-review", 130), ("mvt-fix", 100)]
    assert (workspace.advice(), workspace.remarks()) == ([], ["overlap"])


@needs_symlinks
def test_a_link_is_the_file_that_it_leads_to(workspace):
    workspace.share({"a.md": 100}).repo.link(".ai-agents/knowledge/project/b.md", "a.md")
    workspace.register({"_all": [entry("a.md", "b.md")]})
    assert (workspace.report()["total_tokens"], workspace.advice()) == (100, [])


def test_a_source_may_be_elsewhere_in_the_repository(workspace):
    workspace.register({"_all": [entry("api.md", source="../docs/")]})
    workspace.repo.write({"docs/api.md": "x" * 40})
    assert workspace.report()["largest_files"][0]["path"] == "docs/api.md"


def test_of_core_only_the_users_auto_loaded_files_count(workspace):
    items = [
        {"path": "user/tone.md", "auto_load": True},
        {"path": "mine.md", "origin": "user", "auto_load": True},
        {"path": "user/manual.md", "origin": "user", "auto_load": False},
        {"path": "user/unset.md", "origin": "user"},
        {"path": "theirs.md", "origin": "framework", "auto_load": True},
        {"path": "_framework/base.md", "origin": "user", "auto_load": True},
        {"path": "_framework/gone.md", "origin": "framework", "auto_load": True},
    ]
    sizes = {f"knowledge/core/{item['path']}": 2**n for n, item in enumerate(items[:-1])}
    workspace.write({MANIFEST: {"files": items}, **sizes}).register({"_all": [CORE_ENTRY]})
    assert workspace.categories() == {"Shared Knowledge": (2, 3)}
    assert (workspace.advice(), workspace.remarks()) == ([], ["no-auto-load"])
    workspace.register()
    assert workspace.categories() == {}


def test_another_manifest_loads_items_of_any_origin(workspace):
    items = [{"path": "a.md", "auto_load": True}, {"path": "b.md", "auto_load": False}]
    workspace.write({"knowledge/ddd/manifest.yaml": {"files": items}})
    workspace.write({"knowledge/ddd/a.md": 5, "knowledge/ddd/b.md": 50})
    workspace.register(fix=[{"source": "knowledge/ddd/", "files_from_manifest": True}])
    assert workspace.categories() == {"Per-Skill Knowledge": (1, 5)}


@pytest.mark.parametrize("manifest", [None, "files: [", "files: 3"])
@pytest.mark.parametrize("entries", [[CORE_ENTRY], []])
def test_without_a_usable_manifest_all_of_core_counts(workspace, manifest, entries):
    workspace.write({"knowledge/core/user/a.md": 10, "knowledge/core/_framework/b.md": 7000})
    workspace.write({MANIFEST: manifest} if manifest else {}).register({"_all": entries})
    assert workspace.categories() == {"Shared Knowledge": (2, 7010)}
    assert "which over-counts" in workspace.text()
    assert workspace.advice() == []
    assert sorted(workspace.findings()) == [
        ("mvtt-config", "warning"),
        ("mvtt-shared-budget", "warning"),
    ]


def test_mvtts_own_files_never_count_even_if_an_entry_names_them(workspace):
    workspace.write({"knowledge/core/_framework/a.md": 9000, "workspace/session.yaml": "a: 1"})
    workspace.repo.write({".claude/skills/mvt-fix/SKILL.md": "x" * 40_000})
    own = ["config.yaml", "registry.yaml", "workspace/session.yaml"]
    own += ["knowledge/core/_framework/a.md", "../.claude/skills/mvt-fix/SKILL.md"]
    workspace.prefer().register({"_all": [entry(*own, source="./")]})
    assert (workspace.categories(), workspace.advice(), workspace.remarks()) == ({}, [], [])


@pytest.mark.parametrize(
    ("version", "counts"),
    [("2.2.3", True), ("3.1.9", True), ("3.2.0", False), ("3.10.0", False), ("v4.0-rc", False)],
)
def test_artifacts_count_only_before_3_2(workspace, version, counts):
    workspace.write({f"{ARTIFACTS}/a/design.md": 30_000})
    workspace.write({".mvtt-manifest.json": f'{{"mvtt_version": "{version}"}}'})
    assert workspace.report()["total_tokens"] == 30_000 * counts
    assert bool(workspace.advice()) == counts
    assert ("MVTT stopped counting them in 3.2" in workspace.text()) != counts
    check = workspace.repo.run("check")
    assert (check.code, "artifacts left out" in check.out) == (counts, not counts)


def test_placeholders_and_images_are_not_artifacts(workspace):
    workspace.write({f"{ARTIFACTS}/.gitkeep": "", f"{ARTIFACTS}/a/shot.png": b"\x89PNG\0\0\0\r"})
    assert "Artifacts" not in [row["name"] for row in workspace.report()["categories"]]
    assert workspace.remarks() == ["not-text"]


@pytest.mark.parametrize(
    "registry",
    [
        "knowledge: {shared: [{id: a, source: knowledge/project/, files: [a.md]}]}",
        "knowledge: [{source: knowledge/project/, files: [a.md]}]",
        "knowledge: {_all: [{path: knowledge/project/, files: [a.md], type: static}]}",
        "knowledge: {_all: null, till: '', shared: [{source: knowledge/project, files: [a.md]}]}",
        "x: &x {source: knowledge/project/}\nknowledge: {_all: [{<<: *x, files: [a.md]}]}",
        "skills: {mvt-fix: {knowledge: [{source: knowledge/project/, files: [a.md]}]}}",
        "skills: {mvt-fix: {knowledge: {shared: [{source: knowledge/project/, files: [a.md]}]}}}",
    ],
)
def test_older_shapes_mean_every_project(workspace, registry):
    workspace.write({"registry.yaml": registry, "knowledge/project/a.md": 9})
    workspace.write({INDEX: {"projects": [{"name": "till"}, {"name": "kiosk"}]}})
    assert [p["total_tokens"] for p in workspace.report()["projects"]] == [0, 0, 9]
    assert workspace.advice() == []


def test_shared_is_appended_to_all(workspace):
    workspace.share({"a.md": 1, "b.md": 2})
    workspace.register({"_all": [entry("a.md")], "shared": [entry("b.md")]})
    assert workspace.categories() == {"Shared Knowledge": (2, 3)}


@pytest.mark.parametrize(
    "registry", ["skills: {mvt-fix: {agent: dev}}", "knowledge: ''\nskills: {mvt-fix: ~}", "{}"]
)
def test_a_registry_without_knowledge_is_valid(workspace, registry):
    workspace.write({"registry.yaml": registry, INDEX: "project: {name: till}"})
    report = workspace.report()
    assert (report["status"], report["total_tokens"], report["warnings"]) == ("healthy", 6, [])


def test_a_dynamic_source_is_neither_missing_nor_unused(workspace):
    workspace.write({"knowledge/patterns/ddd/a.md": 10})
    workspace.register(fix=[entry("a.md", source="knowledge/patterns/{active}/", type="dynamic")])
    assert (workspace.categories(), workspace.advice()) == ({}, [])
    assert workspace.remarks() == ["dynamic"]


def test_several_projects(workspace):
    names = "abcdef"
    workspace.write({f"knowledge/project/{name}.md": 2**n for n, name in enumerate(names)})
    workspace.write({INDEX: {"projects": [{"name": "till"}, {"name": "shared"}]}})
    workspace.register(
        {"_all": [entry("a.md")], "till": [entry("b.md")], "old": [entry("c.md")]},
        fix={"_all": [entry("d.md")], "till": [entry("e.md", "b.md")], "shared": [entry("f.md")]},
        review={"till": [entry("e.md")]},
    )
    assert [tuple(row.values()) for row in workspace.report()["projects"]] == [
        ("till", 2, 18, 18),
        ("shared", 0, 32, 32),
        ("_all", 1, 8, 9),
    ]
    assert workspace.categories()["Shared Knowledge"] == (3, 7)
    assert workspace.remarks() == ["overlap", "unknown-project"]
    workspace.write({INDEX: {"projects": [{"name": "till"}]}})
    assert "projects" not in workspace.report()
    assert "Cost per project" not in workspace.text()


def test_what_git_ignores_is_named_and_not_called_missing(workspace):
    workspace.share({"mine.md": 10}).write({f"{ARTIFACTS}/a/design.md": 10, CONTEXT: 10})
    workspace.repo.write({".gitignore": "mine.md\nartifacts/\n_generated/\n"})
    assert (workspace.categories(), workspace.advice()) == ({}, [])
    assert workspace.remarks() == ["local"] * 3
