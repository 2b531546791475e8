"""A summary in Markdown, for a CI job's page or a comment on a pull request."""

import re
from typing import NamedTuple

from contextcap.agents.comparison import FileChange, LoadChange
from contextcap.agents.model import Load
from contextcap.agents.wording import startup_figure, step
from contextcap.gate.result import Result
from contextcap.output.blocks import markdown
from contextcap.output.blocks.model import (
    Block,
    Code,
    Fold,
    Heading,
    Message,
    Node,
    Numbers,
    Paragraph,
    Quote,
    Strong,
    Table,
    Text,
    Tree,
)
from contextcap.output.details import headline, place
from contextcap.output.style import Style
from contextcap.output.summary import (
    Growth,
    by_importance,
    difference,
    file_difference,
    growths,
    largest_first,
    origin,
    totals,
    verdict,
)
from contextcap.results.check import Finding
from contextcap.rules.constraint_lost import is_about_constraint, reviewed_constraints
from contextcap.wording import counted, listed, shortened

MAX_SUMMARY_BYTES = 1024 * 1024
"""GitHub drops a larger job summary without a word."""

_ROWS_SHOWN = 15
_RULE_CHARACTERS = 240
_BOLD = re.compile(r"\*\*(\w[^*]*)\*\*")
_CHANGE_COLUMNS = (Numbers("Before"), Numbers("After"), Numbers("Change"))
_CUT = Message("The rest does not fit here. Run `contextcap check` to see everything.")


class _ChangedFile(NamedTuple):
    change: FileChange
    load_titles: dict[str, str]
    """By agent, the first of its loads that has the file."""


def render(result: Result, style: Style, max_bytes: int = MAX_SUMMARY_BYTES) -> str:
    blocks: list[Block] = [Heading(f"contextcap · {verdict(result)}")]
    blocks += [_growth(growth) for growth in growths(result)[:_ROWS_SHOWN]]
    blocks += _loads(result)
    blocks += _plugins(result)
    blocks += _changed_files(result)
    blocks += _on_demand(result)
    blocks += _findings(result)
    blocks += _constraints(result)
    return markdown.render_within(blocks, max_bytes, _CUT)


def _growth(growth: Growth) -> Quote:
    claim = growth.sentence[0].upper() + growth.sentence[1:]
    cause = Code(f"{growth.cause.path}:{growth.cause.line}")
    return Quote([claim, " (at ", cause, ")."])


def _loads(result: Result) -> list[Block]:
    has_startup = any(load.startup or load.unmeasured_servers for load in result.loads)
    has_changes = any(change.files for change in result.changes)
    if not has_startup and not has_changes:
        return [] if result.real_plugins else [Paragraph(totals(result))]
    method: list[Text] = [f"Counted with {result.tokenizer}"]
    if result.comparison:
        header: list[Text | Numbers] = ["Startup tokens", *_CHANGE_COLUMNS, "Status"]
        loads = [change.load for change in result.changes]
        loads.sort(key=lambda load: load.directory != result.scope)
        method += [", against ", Code(result.comparison.commit[:12])]
    else:
        header = ["Agent", Numbers("Startup tokens"), "Status"]
        nested = [load for load in result.loads if load.directory != result.scope]
        loads = result.top_loads + sorted(nested, key=lambda load: -load.startup_tokens)
    standing = result.verdict().of
    rows: list[list[Text]] = [
        [load.title, *_figures(result, load), standing(load).label] for load in loads
    ]
    return [_short_table(header, rows), Paragraph([*method, "."])]


def _plugins(result: Result) -> list[Block]:
    """In a change that touches some, only those."""
    changed = {change.load for change in result.plugin_changes}
    loads = [load for load in result.real_plugins if load in changed or not changed]
    if not loads:
        return []
    standing = result.verdict().of
    rows: list[list[Text]] = []
    for load in loads:
        figures = _figures(result, load)
        share = f"{load.listing.share:.0%}" if load.listing else ""
        rows.append([Code(load.name), load.agent_title, *figures, share, standing(load).label])
    columns = _CHANGE_COLUMNS if result.comparison else [Numbers("Tokens")]
    table = _short_table(["Plugin", "For", *columns, Numbers("Of the listing"), "Status"], rows)
    meaning = (
        f"Whoever installs a plugin pays these {result.tokenizer} tokens in every session. All of "
        "a user's plugins share one listing of skills."
    )
    return [table, Paragraph(meaning)]


def _figures(result: Result, load: Load) -> list[Text]:
    if result.comparison is None:
        return [startup_figure(load)]
    change = result.comparison.change(load)
    return [change.before, startup_figure(load), _difference(change)]


def _difference(change: LoadChange) -> str:
    if change.cut_off:
        return difference(change)
    figure = _signed(change.growth)
    if change.growth and change.before:
        figure += f" ({change.growth / change.before:+,.1%})"
    return figure


def _signed(number: int) -> str:
    if number == 0:
        return "0"
    return f"{number:+,}"


def _changed_files(result: Result) -> list[Block]:
    """One row for the agents that count a file alike."""
    files: dict[tuple[str, int, int, bool], _ChangedFile] = {}
    for change in (*result.changes, *result.plugin_changes):
        for file in change.files:
            key = (file.path, file.before, file.after, file.is_cut_off)
            changed = files.setdefault(key, _ChangedFile(file, {}))
            changed.load_titles.setdefault(change.load.agent, change.load.title)
    if not files:
        return []
    largest_first = sorted(files.values(), key=lambda changed: -abs(changed.change.growth))
    rows = [_file_row(changed) for changed in largest_first]
    return [_short_table(["File", *_CHANGE_COLUMNS, "Loaded by"], rows)]


def _file_row(changed: _ChangedFile) -> list[Text]:
    file = changed.change
    name: list[Text] = [Code(file.path)]
    for phrase, path in origin(file):
        name += [f", {phrase} ", Code(path)]
    loaded_by = listed(changed.load_titles.values())
    change = file_difference(file) if file.growth else "0"
    return [name, file.before, file.after, change, loaded_by]


def _on_demand(result: Result) -> list[Block]:
    """What a change does to the linked documents, and to each agent's costliest step."""
    if result.comparison is None:
        return []
    blocks: list[Block] = []
    linked = result.comparison.linked_change(result.scope)
    if linked.files:
        total = _signed(linked.after - linked.before)
        rows: list[list[Text]] = [[Strong("All"), linked.before, linked.after, total, ""]]
        for file in largest_first(linked.files):
            sizes: list[Text] = [file.before, file.after, _signed(file.growth)]
            rows.append([Code(file.path), *sizes, Code(file.chain[-1])])
        blocks.append(_short_table(["Linked documents", *_CHANGE_COLUMNS, "Linked from"], rows))
    steps: list[list[Text]] = []
    for load, before, now in result.trigger_changes:
        name: Text = [f"{load.title}, {step(now.kind, '')}", Code(now.name)]
        steps.append([name, before, now.tokens, _signed(now.tokens - before)])
    if steps:
        blocks.append(Table(["Costliest step", *_CHANGE_COLUMNS], steps))
    return blocks


def _short_table(header: list[Text | Numbers], rows: list[list[Text]]) -> Table:
    left_out = len(rows) - _ROWS_SHOWN
    if left_out <= 0:
        return Table(header, rows)
    last_row: list[Text] = [""] * len(header)
    last_row[0] = f"and {left_out:,} more"
    return Table(header, [*rows[:_ROWS_SHOWN], last_row])


def _findings(result: Result) -> list[Block]:
    """Those that neither fail the check nor come from this change are folded away."""
    shown = []
    folded = [finding.replace(new=None) for finding in result.inherited]
    for finding in by_importance(result, result.findings):
        if is_about_constraint(finding) and not result.fails(finding):
            continue  # They have a table of their own.
        if finding.new is False and not result.fails(finding):
            # The fold's summary gives their age.
            folded.append(finding.replace(new=None))
        else:
            shown.append(finding)
    blocks: list[Block] = []
    if shown:
        blocks += [Heading("Findings", 3), _finding_tree(shown)]
    if folded:
        summary = f"{counted(len(folded), 'finding')} already in the base"
        blocks.append(Fold(summary, [_finding_tree(folded)]))
    return blocks


def _constraints(result: Result) -> list[Block]:
    """The table is never shortened: any row may be the one that a reviewer objects to."""
    if result.comparison is None:
        return []
    rows: list[list[Text]] = []
    changes = reviewed_constraints(result.comparison, result.rules, result.loads, result.findings)
    for change in changes:
        before, after = change.before, change.after
        now: list[Text] = []
        if after:
            now.append(Code(f"{after.path}:{after.line}"))
        if after and after.wording != before.wording:
            now += [": ", _quoted(after.text)]
        rule = _quoted(before.text)
        rows.append([Strong(change.fate), rule, Code(f"{before.path}:{before.line}"), now])
    if not rows:
        return []
    return [Heading("Must and never rules", 3), Table(["Change", "Rule", "Was at", "Now"], rows)]


def _quoted(rule: str) -> Message:
    """Its code stays code. Other markup is shown as text, so bold marks would only be clutter."""
    return Message(shortened(_BOLD.sub(r"\1", rule), _RULE_CHARACTERS))


def _finding_tree(findings: list[Finding]) -> Tree:
    nodes = []
    for finding in findings:
        label: Text = [Strong(finding.severity), " ", Code(finding.rule)]
        message = Message(headline(finding))
        nodes.append(Node(0, [label, " at ", Code(place(finding)), ": ", message]))
        for related in finding.related:
            nodes.append(Node(1, [Code(place(related)), ": ", Message(related.message)]))
        nodes.append(Node(1, Message(finding.help)))
    return Tree(nodes)
