from collections.abc import Iterator

from contextcap.agents.notes import Cut
from contextcap.findings.model import ERROR, WARNING, Context, Finding, Related, Rule, in_directory

DOCUMENTATION = """\
Codex reads the AGENTS.md files from the root down to its launch directory, and stops after 32,768
bytes in all. It cuts the file that crosses the limit in mid-sentence, skips those after it, and
says so only in a log. The most specific instructions are the first to go. Bytes are counted as Git
stores them.

This is an error when the repository has a `.codex/` folder or Codex is named in `agents` or with
`--agent`. Otherwise Codex may not be in use, and it is a warning.

Shorten the files in the chain (`contextcap fit --agent codex`), or raise `project_doc_max_bytes`
in `.codex/config.toml`. If the team raises it in personal config, set
`limits.codex.instruction_bytes`.
"""

_FILES_SHOWN = 5


def check(context: Context) -> Iterator[Finding]:
    by_file: dict[str, list[Cut]] = {}
    for agent in context.survey.agents:
        for cut in agent.notes.cuts:
            by_file.setdefault(cut.path, []).append(cut)
    for path, cuts in by_file.items():
        cut = cuts[0]
        place = in_directory(cut.directory)
        never_read = dict.fromkeys(later for one in cuts for later in one.later)
        related = [Related(earlier, 1, "is read first") for earlier in cut.earlier]
        related += [Related(later, 1, "is never read") for later in list(never_read)[:_FILES_SHOWN]]
        yield Finding(
            ERROR if cut.is_certain else WARNING,
            path,
            cut.line,
            f"Codex stops reading here: its instructions{place} are {cut.chain_bytes:,} bytes, "
            f"{cut.chain_bytes - cut.limit:,} over its limit of {cut.limit:,}",
            "Shorten them (`contextcap fit --agent codex`), or raise `project_doc_max_bytes` in "
            ".codex/config.toml.",
            related=tuple(related),
            agents=("codex",),
            sizes={"bytes": cut.chain_bytes},
        )


RULE = Rule(
    id="instructions-truncated",
    summary="Codex cuts off the end of its instructions.",
    default="over 32,768 bytes: error where Codex is in use, otherwise warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("tokens",),
)
