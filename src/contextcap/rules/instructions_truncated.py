from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.notes import Cut
from contextcap.agents.wording import in_directory
from contextcap.rules.rule import ERROR, WARNING, Context, Finding, Related, Rule, grouped
from contextcap.rules.size import TOTAL, Size, SizeRule, too_large

DOCUMENTATION = """\
Codex reads the AGENTS.md files from the root down, and stops in mid-sentence at its limit, so the
most specific instructions are lost first. It is in use if the repository has `.codex/`, or `agents`
or `--agent` names it.

Run `contextcap fit --agent codex`, or raise `project_doc_max_bytes` in `.codex/config.toml`. If
personal config raises it, set `limits.codex.instruction_bytes`.
"""

_FILES_SHOWN = 5


def check(context: Context) -> Iterator[Finding]:
    for agent in context.survey.agents:
        for cuts in grouped(agent.notes.cuts, lambda cut: cut.path).values():
            yield _finding(agent, cuts)


def _finding(agent: Agent, cuts: list[Cut]) -> Finding:
    """The cuts are in one file, and the first is that of the highest launch directory."""
    cut = cuts[0]
    never_read = dict.fromkeys(path for one in cuts for path in one.later)
    related = [Related(earlier, 1, f"{agent.title} reads it first") for earlier in cut.earlier]
    for later in list(never_read)[:_FILES_SHOWN]:
        related.append(Related(later, 1, f"{agent.title} never reads it"))
    return Finding(
        _severity(cut),
        cut.path,
        cut.line,
        f"{agent.title} stops reading here: its instructions{in_directory(cut.directory)} are "
        f"{cut.chain_bytes:,} bytes, {cut.chain_bytes - cut.limit:,} over its limit of "
        f"{cut.limit:,}",
        f"Shorten them (`contextcap fit --agent {agent.name}`), or raise {cut.setting}.",
        related=tuple(related),
        agents=(agent.name,),
        cause=too_large(cut.path),
        size=Size({"bytes": cut.chain_bytes}),
    )


def _severity(cut: Cut) -> str:
    return ERROR if cut.is_certain else WARNING


def later_cuts(context: Context) -> Iterator[Finding]:
    """The cut moves to the last file as the earlier ones shrink, so that needs a ceiling too."""
    for agent in context.survey.agents:
        for cut in agent.notes.cuts:
            if cut.later:
                size = Size({"bytes": cut.chain_bytes})
                yield Finding(_severity(cut), cut.later[-1], 1, "", "", size=size)


RULE = Rule(
    id="instructions-truncated",
    summary="Codex cuts off the end of its instructions.",
    default="over 32,768 bytes: error where Codex is in use, otherwise warning",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(TOTAL, loses_text=True, every_overrun=later_cuts),
)
