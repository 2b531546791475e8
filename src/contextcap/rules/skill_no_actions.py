from collections.abc import Iterator

from contextcap.mvtt.layout import is_mvtts_own
from contextcap.repo import Repository, paths
from contextcap.rules.rule import ADVICE, WHOLE_FILE, Context, Finding, Rule

DOCUMENTATION = """\
The skill has no steps, commands, code, script or task. Agents often fail to call a skill for
knowledge: in Vercel's evaluation, an index in AGENTS.md passed 100% of the tasks and skills 53 to
79%.

Move it to an instruction file or scoped rule, or add the steps. `contextcap classify` shows where
each section belongs.
"""

_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".rb")


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for path, skill in survey.skills.items():
        if (
            is_mvtts_own(survey.repository, path)
            or skill.document.has_actions
            or _has_scripts(survey.repository, path)
        ):
            continue
        yield Finding(
            ADVICE,
            path,
            WHOLE_FILE,
            "this skill has no steps, commands or scripts, and agents often fail to call a skill "
            "for knowledge",
            "Move what is always needed to an instruction file or a scoped rule, or add the "
            "steps to take.",
            "medium",
            agents=survey.agents_loading(path),
        )


def _has_scripts(repository: Repository, skill_file: str) -> bool:
    beside = repository.children(paths.parent(skill_file))
    return any(
        paths.basename(path) == "scripts" or path.endswith(_SCRIPT_SUFFIXES) for path in beside
    )


RULE = Rule(
    id="skill-no-actions",
    summary="A skill holds only knowledge.",
    default="note; warning in `compliance` and its hook",
    documentation=DOCUMENTATION,
    check=check,
)
