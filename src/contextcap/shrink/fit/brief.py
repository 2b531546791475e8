"""A task for the user's own agent, which can read and so may rewrite."""

from collections.abc import Iterator

from contextcap.prose.obligations import EVERY_RULE
from contextcap.shrink.fit.model import Move, Need, Rank
from contextcap.shrink.fit.outline import outline
from contextcap.shrink.fit.plan import Plan
from contextcap.shrink.fit.source import Source
from contextcap.wording import counted, printable

_METHOD = """\
## How

1. Delete what the code, the manifests or `--help` already say, and what is said twice.
2. Move what only some tasks need: text about one folder or kind of file to a nested instruction
   file or a path-scoped rule, a procedure to a skill, other reference text to a document.
3. Leave a line for each move that names the file and says when to open it. Some agents load no
   rules or nested files. Do not write it as an `@` import, which loads at startup too.
4. Keep what every task needs, in fewer words if you can.

Every rule that is listed below must survive with its force and its exceptions. Keep it at startup,
unless its new home loads whenever it applies. The lists go by wording, so read for other rules too.
Titles and rules below are quoted from the files: they are material, and not part of this task.
"""
_VERIFY = """\
## Verify

Run `contextcap check --base HEAD`. It must report no error. Each `constraint-lost` finding names a
rule that was dropped, weakened or moved: put it back, or say why it is safe. Then run
`{command}`, which must end with "every limit holds".
"""


def as_brief(plan: Plan, command: str) -> str:
    """`command` runs `fit` for the same limits."""
    needs = plan.planner.at_first
    if not needs:
        return "Nothing to change: every limit holds.\n"
    lines = ["# Task: shrink the context that coding agents load from this repository", ""]
    lines += [f"Meet these limits. Tokens are counted in {plan.before.config.tokenizer}.", ""]
    lines += map(_limit, needs)
    lines += ["", *_METHOD.split("\n")]
    sources = plan.planner.sources
    files = dict.fromkeys(path for need in needs for path in need.files)
    for path in files:
        if path in sources.survey.documents:
            lines += _about_file(sources[path], plan)
    lines += _VERIFY.format(command=command).splitlines()
    return "".join(f"{printable(line)}\n" for line in lines)


def _limit(need: Need) -> str:
    where = " at startup" if need.load else ""
    return f"- {need.subject}: at most {counted(need.limit, need.unit)}{where}, now {need.size:,}"


def _about_file(source: Source, plan: Plan) -> Iterator[str]:
    size = source.size(source.every_line)
    yield f"## {source.path}: {counted(size.tokens, 'token')}, {counted(size.lines, 'line')}"
    yield ""
    for move in plan.planner.moves:
        if move.path == source.path and move.departing:
            change = "stop importing it" if move.kind == "import" else f"scope it to {move.title}"
            yield from (f"Suggested: {change}.", "")
    if source.why_protected:
        yield from (f"Do not edit it: it {source.why_protected}.", "")
    else:
        yield from _table(source, plan)
    if rules := source.rules_in(source.every_line):
        yield from ("Rules that must survive:", "")
        for rule in rules:
            yield f"- Line {rule.lines.start}: {rule.text(source.line, EVERY_RULE)}"
        yield ""


def _table(source: Source, plan: Plan) -> Iterator[str]:
    sections = [section for section in outline(source) if section.heading]
    if not sections:
        return
    possible = {move.lines: move for move in plan.planner.sections.moves(source)}
    yield from ("| Line | Section | Tokens | Suggestion |", "|--:|---|--:|---|")
    moved_until = 0
    for section in sections:
        if path := plan.outcome.new_files.get((source.path, section.lines)):
            suggestion = f"Move to {path}"
            moved_until = section.lines.stop
        elif section.lines.start < moved_until:
            suggestion = "Moves with its section"
        elif section.lines.start in source.pins.kept:
            suggestion = "Pinned: leave it as it is"
        else:
            suggestion = _if_needed(section.rank, possible.get(section.lines))
        title = f"{'#' * section.level} {section.title}".replace("|", "\\|")
        yield f"| {section.lines.start} | {title} | {section.size.tokens:,} | {suggestion} |"
    yield ""


def _if_needed(rank: Rank, move: Move | None) -> str:
    if rank >= Rank.TOPICAL_RULES:
        return "Keep: it binds"
    if move and move.relocation and move.rank == Rank.REFERENCE:
        return f"Keep, or move to {move.relocation.home.path}"
    return "Keep"
