from collections.abc import Iterator

from contextcap.findings.model import ERROR, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import faults

DOCUMENTATION = """\
A context file could not be measured, so the totals would be too low. It is binary, not a regular
file, not readable, a Git LFS pointer, absent from a partial clone, or past one of contextcap's
limits on size, nesting, YAML aliases, patterns and imports. The other files are still checked.

The message names the cause. To leave the file out on purpose, list it under `exclude`.
"""

_LFS_POINTER = "version https://git-lfs.github.com/spec/"


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    advice = f"Fix the file, or list it under {survey.config.where('exclude')}."
    for fault, agents in faults(survey, "unreadable"):
        message = f"{fault.path} {fault.cause}"
        yield Finding(
            ERROR,
            fault.path,
            fault.line,
            message,
            advice,
            agents=agents,
            is_about_line=False,
            cause=fault.path,
        )
    for path, document in survey.documents.items():
        agents = survey.agents_loading(path)
        if document.text.startswith(_LFS_POINTER):
            message = f"{path} is a Git LFS pointer, not the text that it stands for"
            way_out = "Keep context files out of Git LFS, or run `git lfs pull` before the check."
            yield Finding(ERROR, path, 1, message, way_out, agents=agents)
        elif document.text.startswith("---") and document.frontmatter.status == "past-limit":
            frontmatter = document.frontmatter
            message = f"the frontmatter of {path} is past a limit: {frontmatter.problem}"
            yield Finding(ERROR, path, frontmatter.problem_line, message, advice, agents=agents)


RULE = Rule(
    id="file-unreadable",
    summary="A context file cannot be measured.",
    default="error",
    documentation=DOCUMENTATION,
    check=check,
    severities=(ERROR,),
    # Whatever a hook checks, it must not pass a file that it could not read.
    groups=("compliance", "line-length", "imports", "duplicates", "tokens"),
    blocks_tightening=True,
)
