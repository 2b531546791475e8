"""How a report is shown, as opposed to what it says."""

from importlib import import_module
from typing import Literal, NamedTuple

from contextcap.gate import Result
from contextcap.reports import FORMATS

Colour = Literal["red", "yellow", "green", "cyan"]


class Style(NamedTuple):
    has_colour: bool = False
    is_hook: bool = False
    """A hook shows the warnings about staged files, and counts the rest."""

    def paint(self, text: str, colour: Colour | None = None) -> str:
        """In bold, and in a colour if one is given."""
        if not self.has_colour:
            return text
        from termcolor import colored

        return colored(text, colour, attrs=["bold"], force_color=True)


def render(format_name: str, result: Result, style: Style) -> str:
    report: str = import_module(FORMATS[format_name]).render(result, style)
    return report
