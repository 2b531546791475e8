"""The rules in .claude/rules/, and why one of them is not scoped as its author meant."""

from collections.abc import Iterator

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.model import Item
from contextcap.agents.notes import Unscoped
from contextcap.documents import Document
from contextcap.repository import paths

_FOREIGN_SCOPE_FIELDS = ("globs", "applyTo", "glob", "path")


def rules_in(agent: Agent, directory: str) -> Iterator[Item]:
    folder = paths.join(directory, ".claude/rules")
    for found_at, document in agent.finder.documents_under(folder, ".md", (".mdc",)):
        patterns: tuple[str, ...] = ()
        if document.frontmatter.status == "valid":
            patterns = rule_files.patterns(agent.finder, document, "paths")
        if not patterns and (unscoped := _why_unscoped(document)):
            agent.notes.unscoped[unscoped] = None
        yield from rule_files.scoped([agent.item(found_at, document, "rule")], directory, patterns)


def _why_unscoped(document: Document) -> Unscoped | None:
    frontmatter = document.frontmatter
    if frontmatter.status in ("broken", "repaired") and "paths" in frontmatter.fields:
        cause = f"its frontmatter is not valid YAML ({frontmatter.problem})"
        advice = "Fix the YAML; quote each glob."
        return Unscoped(document.path, frontmatter.problem_line, cause, advice)
    if frontmatter.status == "absent" and frontmatter.problem and "\npaths:" in document.text[:500]:
        advice = "Put the frontmatter between two `---` lines, from line 1."
        return Unscoped(document.path, 1, f"it has no frontmatter: {frontmatter.problem}", advice)
    if frontmatter.is_on("alwaysApply"):
        return None
    for field in _FOREIGN_SCOPE_FIELDS:
        patterns = frontmatter.globs(field)
        if patterns and not rule_files.covers_everything(patterns):
            cause = f"Claude scopes a rule by `paths:` and ignores `{field}:`"
            advice = f"Rename `{field}:` to `paths:`"
            if frontmatter.status != "valid":
                advice += ", and quote its value"
            return Unscoped(document.path, frontmatter.line_of(field), cause, f"{advice}.")
    return None
