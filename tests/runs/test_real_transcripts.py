"""Public transcripts, against figures that were worked out independently."""

import json

from jsonschema import validate

from contextcap.config.schema import load_schema
from support import PROJECT
from transcripts import REAL, needs_real

pytestmark = needs_real


def test_every_figure_is_matched(repo):
    expected = json.loads((REAL / "expected.json").read_text("utf-8"))
    report = repo.run("trace", *(REAL / name for name in expected), "--format", "json").json
    validate(report, load_schema("trace"))
    for run, figures in zip(report["runs"], expected.values(), strict=True):
        assert {name: run[name] for name in figures} == figures
        assert (run["broken_lines"], run["unknown_records"]) == (0, 0)
        if run["peak_tokens"]:
            assert sum(source["tokens"] for source in run["sources"]) == run["peak_tokens"]
            assert all(sum(one["by_kind"].values()) == one["tokens"] for one in run["windows"])


def test_the_readmes_trace_is_real(repo):
    readme = (PROJECT / "README.md").read_text("utf-8")
    shown = readme.partition("$ contextcap trace run.jsonl | head\n")[2].partition("```")[0]
    repo.write({"run.jsonl": (REAL / "claude-compaction.jsonl.gz").read_bytes()})
    assert repo.run("trace", "run.jsonl").out.splitlines()[:10] == shown.splitlines()
