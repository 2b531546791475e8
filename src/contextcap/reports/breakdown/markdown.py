"""The report for a pull request, a job summary or a wiki."""

from contextcap.blocks import markdown
from contextcap.blocks.model import Page
from contextcap.breakdown.model import Breakdown
from contextcap.reports.breakdown.outline import outline


def render(breakdown: Breakdown, page: Page) -> str:
    return markdown.render(outline(breakdown, page.repository_name))
