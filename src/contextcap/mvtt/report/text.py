"""The report for a terminal."""

from contextcap.blocks import text
from contextcap.blocks.style import Style
from contextcap.mvtt.advice import Advice
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.report.outline import outline


def render(workspace: Workspace, advice: Advice) -> str:
    return text.render(outline(workspace, advice), Style())
