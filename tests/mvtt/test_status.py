import pytest

from mvtt.building import ARTIFACTS, CONTEXT, entry


def parts(tokens):
    """Files that are each healthy."""
    return {f"{n}.md": min(2000, tokens - start) for n, start in enumerate(range(0, tokens, 2000))}


def own_knowledge(workspace, sizes):
    workspace.share(sizes).register(fix=[entry(*sizes)])


FILL = {
    "total": lambda workspace, n: own_knowledge(workspace, parts(n)),
    "single_file": lambda workspace, n: own_knowledge(workspace, {"a.md": n}),
    "project_context": lambda workspace, n: workspace.write({CONTEXT: n}),
    "shared_knowledge": lambda workspace, n: workspace.prefer(
        context_thresholds={"total": {"healthy": 20_000}}
    ).share(parts(n)),
    "change_artifacts": lambda workspace, n: workspace.write(
        {f"{ARTIFACTS}/a/{name}": size for name, size in parts(n).items()}
    ),
}
SUBJECTS = [
    ("total", 12_000, 25_000, "mvtt-total-budget"),
    ("single_file", 3_000, 6_000, "mvtt-file-budget"),
    ("project_context", 4_000, 8_000, "mvtt-file-budget"),
    ("shared_knowledge", 6_000, 12_000, "mvtt-shared-budget"),
    ("change_artifacts", 3_000, 8_000, "mvtt-change-budget"),
]


def assert_grades(workspace, healthy, borderline, rule, fill):
    for tokens, status, findings in [
        (healthy, "healthy", []),
        (healthy + 1, "borderline", [(rule, "warning")]),
        (borderline, "borderline", [(rule, "warning")]),
        (borderline + 1, "oversized", [(rule, "error")]),
    ]:
        fill(tokens)
        report = workspace.report()
        assert (report["total_tokens"], report["status"]) == (tokens, status)
        assert workspace.findings() == findings


@pytest.mark.parametrize(("key", "healthy", "borderline", "rule"), SUBJECTS)
def test_each_threshold_at_and_one_past_its_limits(workspace, key, healthy, borderline, rule):
    assert_grades(workspace, healthy, borderline, rule, lambda n: FILL[key](workspace, n))


@pytest.mark.parametrize(("key", "rule"), [(row[0], row[3]) for row in SUBJECTS])
def test_each_threshold_can_be_overridden(workspace, key, rule):
    def fill(tokens):
        FILL[key](workspace, tokens)
        workspace.prefer(context_thresholds={key: {"healthy": 100, "borderline": 200}})

    assert_grades(workspace, 100, 200, rule, fill)


def test_a_category_takes_the_worst_status_in_it(workspace):
    workspace.share({"a.md": 3001}).write({f"{ARTIFACTS}/a/design.md": 6001, CONTEXT: 3500})
    statuses = [row["status"] for row in workspace.report()["categories"]]
    assert statuses == ["healthy", "healthy", "borderline", "healthy", "oversized"]


@pytest.mark.parametrize(
    ("written", "limits", "warnings"),
    [
        ("{total: {healthy: 15_000}}", (15_000, 25_000), []),
        ("{total: {borderline: '30,000'}}", (12_000, 30_000), []),
        ("{total: {borderline: 0}}", (0, 0), []),
        ("{total: ~}", (12_000, 25_000), []),
        ("{totals: {healthy: 1}}", (12_000, 25_000), ["unknown-key"]),
        ("{total: {warn: 1, healthy: 2}}", (2, 25_000), ["unknown-key"]),
        ("{total: 5}", (12_000, 25_000), ["not-a-mapping"]),
        ("[total]", (12_000, 25_000), ["not-a-mapping"]),
        ("{total: {healthy: -1, borderline: 9k}}", (12_000, 25_000), ["not-a-number"] * 2),
        ("{total: {healthy: 9, borderline: 5}}", (5, 5), ["limits-crossed"]),
        ("{total: [", (12_000, 25_000), ["unparseable"]),
    ],
)
def test_thresholds_as_people_write_them(workspace, written, limits, warnings):
    workspace.write({"config.yaml": f"preferences:\n  context_thresholds: {written}"})
    assert tuple(workspace.report()["thresholds"]["total"].values()) == limits
    assert workspace.remarks() == warnings
    assert workspace.findings() == [("mvtt-config", "warning")] * len(warnings)


def test_an_unknown_key_is_shown_with_its_line_and_the_valid_keys(workspace):
    workspace.prefer(context_thresholds={"total": {}, "file": {"healthy": 1}})
    assert workspace.text().splitlines()[1] == (
        "Warning: preferences.context_thresholds.file is an unknown key, and is ignored. The keys "
        "are total, single_file, project_context, shared_knowledge, change_artifacts."
    )
    assert workspace.repo.findings() == [("mvtt-config", "warning", ".ai-agents/config.yaml", 4)]
