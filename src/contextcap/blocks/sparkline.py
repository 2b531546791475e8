"""Draws a series with block characters."""

from math import ceil

from contextcap.blocks.model import Sparkline

BARS = "▁▂▃▄▅▆▇█"
BREAK = "│"


def bars(line: Sparkline) -> str:
    highest = max(line.values, default=0) or 1
    drawn = []
    for group in groups(len(line.values), line.width):
        breaks = [index for index in group if index in line.breaks]
        start = max(breaks, default=group.start)
        if start > group.start:
            # What comes before the break may be the peak, and what follows it the news.
            drawn.append(_bar(max(line.values[group.start : start]), highest))
        if breaks:
            drawn.append(BREAK)
        drawn.append(_bar(max(line.values[start : group.stop]), highest))
    return "".join(drawn)


def _bar(value: int, highest: int) -> str:
    level = ceil(value * len(BARS) / highest)
    return BARS[max(level, 1) - 1]


def groups(length: int, width: int) -> list[range]:
    """The indexes behind each bar, shared out evenly."""
    count = min(length, width)
    return [range(bar * length // count, (bar + 1) * length // count) for bar in range(count)]
