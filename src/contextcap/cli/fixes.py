"""What `check --fix` and `check --diff` print beside the report."""

import re

from contextcap.cli import terminal
from contextcap.commands.fix import Fixes
from contextcap.findings.model import Finding
from contextcap.wording import counted, printable


def applied(fixes: Fixes, *, needs_staging: bool) -> list[str]:
    lines = [f"Fixed {_place(one.finding)}: {one.fix.description}" for one in fixes.repairs]
    lines += declined(fixes)
    if fixes.repairs and needs_staging:
        lines.append("Review the edits, stage them, and commit again.")
    return lines


def declined(fixes: Fixes) -> list[str]:
    return [f"Not fixed {_place(one.finding)}: {one.reason}" for one in fixes.declined]


def show_diff(fixes: Fixes) -> None:
    """Only the diff goes to standard output, so that it can be piped to `git apply`."""
    terminal.show(re.sub(r"[^\t\r\n\ufeff]+|\r(?!\n)", lambda run: printable(run[0]), fixes.diff))
    for line in declined(fixes):
        terminal.complain(line)
    if fixes.repairs:
        terminal.complain(f"--fix would repair {counted(len(fixes.repairs), 'finding')}")
    else:
        terminal.complain("there is nothing that --fix can repair")


def _place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line} ({finding.rule})"
