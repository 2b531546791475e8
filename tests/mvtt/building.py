"""Invented MVTT workspaces."""

from datetime import UTC, datetime, timedelta

import yaml
from jsonschema import Draft202012Validator

from contextcap.config.schema import load_schema

CONTEXT = "knowledge/project/_generated/project-context.md"
INDEX = "workspace/project-context.yaml"
SESSION = "workspace/session.yaml"
ARTIFACTS = "workspace/artifacts"
CORE_ENTRY = {"id": "core", "source": "knowledge/core/", "files_from_manifest": True}
SKILLS = ("status", "cleanup", "manage-context", "analyze-code", "check-context", "help", "fix")

_SCHEMA = Draft202012Validator(load_schema("mvtt"))


def sized(tokens, label=""):
    """Text of exactly this many tokens. The label keeps files from being duplicates."""
    return label.ljust(tokens * 4, "x")[-tokens * 4 :]


def entry(*files, source="knowledge/project/", **fields):
    return {"source": source, "files": list(files), **fields}


def ago(**interval):
    return datetime.now(UTC) - timedelta(**interval)


class Workspace:
    def __init__(self, repo, root=".ai-agents"):
        self.repo = repo
        self.root = root

    def write(self, files):
        """A number stands for that many tokens, and a mapping for its YAML."""
        for name, content in files.items():
            if isinstance(content, int):
                content = sized(content, name)
            elif isinstance(content, dict):
                content = yaml.safe_dump(content, sort_keys=False)
            self.repo.write({f"{self.root}/{name}": content})
        return self

    def register(self, knowledge=None, **own):
        """`own` gives the knowledge of skills, by their names without `mvt-`."""
        skills = {f"mvt-{name}": {"description": "A skill."} for name in SKILLS}
        skills |= {f"mvt-{name}": {"knowledge": entries} for name, entries in own.items()}
        return self.write({"registry.yaml": {"knowledge": knowledge or {}, "skills": skills}})

    def share(self, sizes):
        self.write({f"knowledge/project/{name}": size for name, size in sizes.items()})
        return self.register({"_all": [entry(*sizes)]})

    def prefer(self, **preferences):
        return self.write({"config.yaml": {"preferences": preferences}})

    def ran(self, skill, moment):
        return self.write({SESSION: {"history": [{"skill": skill, "completed_at": moment}]}})

    def report(self, *arguments):
        run = self.repo.run("mvtt", "--format", "json", *arguments)
        assert run.err == ""
        _SCHEMA.validate(run.json)
        assert run.code == (run.json["status"] == "oversized")
        return run.json

    def text(self, *arguments):
        return self.repo.run("mvtt", *arguments).out

    def categories(self):
        """(files, tokens) by name, for those that have files."""
        rows = self.report()["categories"]
        return {row["name"]: (row["files"], row["tokens"]) for row in rows if row["files"]}

    def advice(self):
        return [
            (r["trigger"], r["path"].removeprefix(f"{self.root}/"), r["tokens"], r["skill"])
            for r in self.report()["recommendations"]
        ]

    def remarks(self, *arguments):
        report = self.report(*arguments)
        return [remark["kind"] for remark in report["warnings"] + report["notes"]]

    def findings(self, *arguments):
        return [finding[:2] for finding in self.repo.findings(*arguments)]
