"""The JSON report, always in English. schemas/mvtt.schema.json describes it."""

from typing import Any

from contextcap.config.settings import BORDERLINE, HEALTHY
from contextcap.mvtt import model
from contextcap.mvtt.advice import Advice
from contextcap.mvtt.model import Project, Remark, Workspace
from contextcap.mvtt.phrases import SKILL_FOR
from contextcap.mvtt.report.english import ENGLISH
from contextcap.mvtt.report.sections import LARGEST_FILES_SHOWN, skill_costs, unmeasured_files
from contextcap.wording import as_json

SCHEMA_VERSION = 1


def render(workspace: Workspace, advice: Advice) -> str:
    report: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "root": workspace.root,
        "mvtt_version": workspace.version,
        "tokenizer": workspace.tokenizer,
        "total_tokens": workspace.everything.tokens,
        "status": workspace.status,
        "categories": [
            {"name": name, **_size(group), "status": workspace.status_of(name)}
            for name, group in workspace.categories.items()
        ],
        "largest_files": [
            {"path": f.path, "tokens": f.tokens, "category": f.category, "status": f.status}
            for f in workspace.everything.files[:LARGEST_FILES_SHOWN]
        ],
        "skills": [{"name": name, **_size(group)} for name, group in skill_costs(workspace)],
    }
    if len(workspace.projects) > 1:
        report["projects"] = [_project(p) for p in (*workspace.projects, workspace.common)]
    report |= {
        "recommendations": [
            {
                "trigger": remark.kind,
                "path": remark.path,
                "tokens": remark.fields["tokens"],
                "skill": SKILL_FOR[remark.kind],
                "message": ENGLISH.remark(remark),
            }
            for remark in advice.recommendations
        ],
        "not_measured": unmeasured_files(workspace),
        "next_skills": [f"/{skill}" for skill in advice.next_skills],
        "warnings": [_remark(remark) for remark in workspace.warnings],
        "notes": [_remark(remark) for remark in (*workspace.notes, *advice.notes)],
        "thresholds": {
            key: {HEALTHY: limits.warn, BORDERLINE: limits.fail}
            for key, limits in workspace.preferences.thresholds.items()
        },
    }
    return as_json(report)


def render_absence(tokenizer: str) -> str:
    report: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "root": None,
        "tokenizer": tokenizer,
        "total_tokens": 0,
        "status": None,
        "categories": [],
        "largest_files": [],
        "recommendations": [],
    }
    return as_json(report)


def _size(group: model.Group) -> dict[str, int]:
    return {"files": len(group.files), "tokens": group.tokens}


def _project(project: Project) -> dict[str, Any]:
    return {
        "name": project.name,
        "knowledge_tokens": project.knowledge.tokens,
        "per_skill_tokens": project.per_skill.tokens,
        "total_tokens": project.tokens,
    }


def _remark(remark: Remark) -> dict[str, str]:
    return {"kind": remark.kind, "path": remark.path, "message": ENGLISH.remark(remark)}
