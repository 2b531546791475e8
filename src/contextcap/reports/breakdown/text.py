"""The report for a terminal."""

from contextcap.blocks import text
from contextcap.blocks.model import Page
from contextcap.breakdown.model import Breakdown
from contextcap.reports.breakdown.outline import outline


def render(breakdown: Breakdown, page: Page) -> str:
    return text.render(outline(breakdown, page.repository_name), page.style)
