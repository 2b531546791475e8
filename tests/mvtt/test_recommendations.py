from datetime import timedelta, timezone

import pytest

from mvtt.building import ARTIFACTS, CONTEXT, CORE_ENTRY, SESSION, ago, entry

ANALYZE, CLEANUP = "/mvt-analyze-code", "/mvt-cleanup"
MOVE, REMOVE = "/mvt-manage-context move", "/mvt-manage-context remove"


def test_an_oversized_project_context_is_regenerated_even_if_it_is_shared(workspace):
    workspace.register({"_all": [entry("_generated/project-context.md")]})
    assert workspace.write({CONTEXT: 8000}).advice() == []
    assert workspace.write({CONTEXT: 8001}).advice() == [
        ("context-oversized", CONTEXT, 8001, ANALYZE)
    ]


@pytest.mark.parametrize(
    ("tokens", "skill", "hours", "is_stale"),
    [
        (4001, ANALYZE, 721, True),
        (4001, ANALYZE, 719, False),
        (4000, ANALYZE, 721, False),
        (4001, "/mvt-analyze", 721, False),
    ],
)
def test_a_borderline_context_goes_stale_after_30_days(workspace, tokens, skill, hours, is_stale):
    workspace.write({CONTEXT: tokens}).ran(skill, ago(hours=hours))
    assert workspace.advice() == [("context-stale", CONTEXT, 4001, ANALYZE)] * is_stale


def test_the_newest_run_decides_and_the_beta_history_is_read(workspace):
    runs = [{"command": ANALYZE, "completed_at": when} for when in (ago(days=90), "", "2026-13-01")]
    workspace.write({CONTEXT: 4001, SESSION: {"skill_history": runs}})
    assert "last analysed 90 days ago" in workspace.text()
    runs.insert(0, {"command": ANALYZE, "completed_at": ago(days=1)})
    assert workspace.write({SESSION: {"skill_history": runs}}).advice() == []


def test_artifacts_are_archived_once_their_total_passes_the_upper_limit(workspace):
    workspace.write({f"{ARTIFACTS}/{name}/design.md": 2000 for name in "abcd"})
    assert workspace.advice() == []
    workspace.write({f"{ARTIFACTS}/e/design.md": 1})
    assert workspace.advice() == [("artifacts-oversized", ARTIFACTS, 8001, CLEANUP)]
    assert workspace.report()["status"] == "healthy"


def test_more_than_three_completed_changes_are_archived(workspace):
    statuses = {"a": "done", "b": "done", "c": "done", "open": "active", "dropped": "abandoned"}
    statuses |= {"archived": "done", "no-folder": "done"}
    workspace.write({SESSION: {"changes": [{"id": k, "status": v} for k, v in statuses.items()]}})
    for name in ("a", "b", "c", "dropped", "unrecorded", "_archived/archived"):
        workspace.write({f"{ARTIFACTS}/{name}/design.md": 1})
    assert workspace.write({f"{ARTIFACTS}/open/plan.yaml": "status: done"}).advice() == []
    workspace.write({f"{ARTIFACTS}/forgotten/plan.yaml": "status: done"})
    assert workspace.advice() == [("changes-unarchived", ARTIFACTS, 11, CLEANUP)]
    assert "not archived: a, b, c, forgotten." in workspace.text()


@pytest.mark.parametrize(
    "spell",
    [
        lambda moment: moment,
        lambda moment: moment.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        lambda moment: moment.replace(tzinfo=None),
        lambda moment: moment.astimezone(timezone(timedelta(hours=8))),
    ],
)
@pytest.mark.parametrize(("minutes", "is_recent"), [(58, True), (62, False), (-600, False)])
def test_a_cleanup_within_the_hour_leaves_only_a_note(workspace, spell, minutes, is_recent):
    workspace.write({f"{ARTIFACTS}/a/design.md": 8001}).ran(CLEANUP, spell(ago(minutes=minutes)))
    assert workspace.advice() == [
        *[("artifacts-oversized", ARTIFACTS, 8001, CLEANUP)] * (not is_recent),
        ("change-oversized", f"{ARTIFACTS}/a", 8001, CLEANUP),
    ]
    run = workspace.repo.run("mvtt")
    assert (run.code, run.out.count("probably live work")) == (1, is_recent)


def test_oversized_shared_knowledge_is_moved(workspace):
    assert workspace.share({"a.md": 6000, "b.md": 6000}).advice() == []
    assert workspace.share({"a.md": 6000, "b.md": 6001}).advice() == [
        ("shared-oversized", "knowledge", 12_001, MOVE),
        ("shared-file-oversized", "knowledge/project/b.md", 6001, MOVE),
    ]


def test_entries_that_load_nothing(workspace):
    items = [{"path": "user/gone.md", "origin": "user", "auto_load": True}]
    workspace.write({"knowledge/core/manifest.yaml": {"files": items}})
    workspace.write({"knowledge/project/blank.md": "", "knowledge/project/sub/manifest.yaml": ""})
    entries = [
        CORE_ENTRY,
        entry("gone.md", "blank.md", "sub"),
        entry("a.md", source=""),
        entry(source="knowledge/nowhere/"),
        entry(),
        {"source": "knowledge/ddd/", "files_from_manifest": True},
    ]
    workspace.register({"_all": entries}, fix=[entry("gone.md", id="logs")])
    assert workspace.advice() == [
        ("missing-file", "knowledge/core/user/gone.md", 0, REMOVE),
        ("missing-file", "knowledge/project/gone.md", 0, REMOVE),
        ("empty-file", "knowledge/project/blank.md", 0, REMOVE),
        ("not-a-file", "knowledge/project/sub", 0, REMOVE),
        ("no-source", "knowledge", 0, REMOVE),
        ("missing-file", "knowledge/nowhere", 0, REMOVE),
        ("no-files", "knowledge/project", 0, REMOVE),
        ("missing-file", "knowledge/ddd/manifest.yaml", 0, REMOVE),
    ]
    assert "named by knowledge._all, skills.mvt-fix.knowledge (logs)." in workspace.text()
    assert workspace.findings() == [("mvtt-missing", "warning")] * 8


def test_unused_knowledge(workspace):
    spared = ["_archived/a.md", "project/_archived/a.md", "ddd/manifest.yaml", "ddd/.gitkeep"]
    spared += ["core/_framework/a.md", "project/_generated/till/project-context.md"]
    workspace.write({f"knowledge/{name}": 5 for name in spared}).share({"used.md": 5})
    workspace.write({CONTEXT: 5, "knowledge/core/manifest.yaml": "files:"})
    assert workspace.advice() == []
    workspace.write({"knowledge/core/user/tone.md": 7, "knowledge/principle/used.md": 9000})
    assert workspace.advice() == [
        ("unused-file", "knowledge/core/user/tone.md", 7, REMOVE),
        ("unused-file", "knowledge/principle/used.md", 9000, REMOVE),
    ]
    assert workspace.findings() == [("mvtt-unused", "note")] * 2


def test_files_with_the_same_content(workspace):
    workspace.share({"a.md": "one\n", "b.md": "one\r\n", "c.md": "one\n", "d.md": "One\n"})
    assert workspace.advice() == [("duplicate-content", "knowledge/project/a.md", 1, None)]
    assert "project/b.md, .ai-agents/knowledge/project/c.md. Consolidate" in workspace.text()
    assert workspace.findings() == [("mvtt-duplicate", "warning")]


def test_two_skills_with_one_id(workspace):
    workspace.write({"knowledge/project/a.md": 5})
    named = entry("a.md", id="logs")
    workspace.register([named], fix={"_all": [named], "till": [named]}, review=[entry("a.md")])
    assert workspace.advice() == []
    workspace.register(fix=[named], review=[named])
    assert workspace.advice() == [("duplicate-id", "knowledge/project/a.md", 5, None)]
    assert workspace.findings() == [("mvtt-duplicate", "note")]


@pytest.mark.parametrize(
    ("tokens", "declared", "expected"),
    [
        (1, "cleanup manage-context check-context help status", "status help"),
        (4001, "status manage-context analyze-code cleanup", "cleanup manage-context"),
        (8001, "status manage-context analyze-code cleanup", "cleanup manage-context analyze-code"),
        (4001, "check-context fix status cleanup", "cleanup status"),
        (1, "check-context cleanup fix status", "status fix"),
        (1, "check-context", ""),
    ],
)
def test_next_skills_are_declared_ones(workspace, tokens, declared, expected):
    skills = {f"mvt-{name}": None for name in declared.split()}
    workspace.write({CONTEXT: tokens, "registry.yaml": {"skills": skills}})
    assert workspace.report()["next_skills"] == [f"/mvt-{name}" for name in expected.split()]


def test_a_new_install_is_told_to_generate_its_project_context(workspace):
    source, _, name = CONTEXT.rpartition("/")
    workspace.register({"_all": [entry(name, source=source, id="project-context")]})
    assert workspace.advice() == [("context-missing", CONTEXT, 0, "/mvt-analyze-code")]
    (finding,) = workspace.repo.check()["findings"]
    assert finding["rule"] == "mvtt-missing"
    assert finding["help"] == "Generate it with /mvt-analyze-code."
