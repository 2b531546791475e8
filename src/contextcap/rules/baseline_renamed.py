from collections.abc import Iterator
from typing import NamedTuple

from contextcap.rules.rule import NOTE, WARNING, WHOLE_FILE, Context, Finding, Fix, Rule

DOCUMENTATION = """\
A file or directory has moved, and the baseline has its old name. Its findings stay accepted, and
`check --fix` writes the new name.

After the renaming change, the file is recognised only while it has most of its recorded findings at
95% of their sizes. If it no longer is, run `check --fix --base REF` with a commit before the
rename.
"""


class Move(NamedTuple):
    """A file or directory that the baseline knows by an older name."""

    old: str
    new: str
    shown_at: str
    """The file itself, or one in the directory."""
    is_lasting: bool
    """Whether a later check, which cannot see the old text, will still recognise it."""
    fix: Fix | None = None


def check(context: Context) -> Iterator[Finding]:
    for move in context.noted(Move):
        severity = NOTE
        advice = "Run `contextcap check --fix`, and commit the baseline."
        if not move.is_lasting:
            severity = WARNING
            advice += " Without that, later commits will not be covered."
        yield Finding(
            severity,
            move.shown_at,
            WHOLE_FILE,
            f"the baseline still knows {move.new} as {move.old}",
            advice,
            subject=move.old,
            fix=move.fix,
        )


RULE = Rule(
    id="baseline-renamed",
    summary="The baseline records a file under the name that it had before.",
    default="note; warning where later commits would not be covered",
    documentation=DOCUMENTATION,
    check=check,
)
