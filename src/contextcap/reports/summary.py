"""The sentences that close a report, in whatever format."""

from collections.abc import Iterator

from contextcap.agents import TITLES, Load
from contextcap.findings.model import SEVERITIES, in_directory
from contextcap.gate import Result
from contextcap.mvtt.rules.workspaces import roots
from contextcap.wording import counted


def tally(result: Result) -> str:
    """`2 errors, 1 warning, 3 in the baseline`, or nothing."""
    parts = [counted(n, severity) for severity in SEVERITIES if (n := result.number_of(severity))]
    if result.baselined:
        parts.append(f"{len(result.baselined):,} in the baseline")
    if result.suppressed:
        parts.append(f"{len(result.suppressed):,} suppressed")
    return ", ".join(parts)


def totals(result: Result) -> str:
    return " ".join([_startup(result), *_workspaces(result)])


def _workspaces(result: Result) -> Iterator[str]:
    for workspace in result.workspaces:
        if not workspace.faults:
            size = f"{counted(workspace.everything.tokens, 'token')} ({workspace.tokenizer})"
            is_partial = any(note.kind == "artifacts-left-out" for note in workspace.notes)
            yield f"MVTT workspace {workspace.root}: {size}{', artifacts left out' * is_partial}."


def _startup(result: Result) -> str:
    survey = result.survey
    if not any(
        load.startup or load.unmeasured_servers or load.on_demand for load in result.top_loads
    ):
        is_empty = len(result.loads) == len(result.top_loads) and not (
            survey.documents or result.findings or roots(survey)
        )
        return "No context files found." if is_empty else "Nothing loads at startup."
    place = in_directory(result.scope)
    figures = ", ".join(_figure(result, load) for load in result.top_loads)
    return f"Startup tokens{place} ({result.tokenizer}): {figures}."


def _figure(result: Result, load: Load) -> str:
    figure = (
        f"{TITLES[load.agent]} {'at least ' * bool(load.unmeasured_servers)}{load.startup_tokens:,}"
    )
    if result.comparison:
        figure += f" ({result.comparison.change(load).growth:+,})"
    return figure
