"""The report for a pull request or a chat."""

from contextcap.blocks import markdown
from contextcap.mvtt.advice import Advice
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.report.outline import outline


def render(workspace: Workspace, advice: Advice) -> str:
    return markdown.render(outline(workspace, advice))
