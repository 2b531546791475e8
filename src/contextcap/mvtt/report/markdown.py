"""The report for a pull request or a chat."""

from contextcap.blocks import markup
from contextcap.mvtt.advice import Advice
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.report.sections import Report, Table


def render(workspace: Workspace, advice: Advice) -> str:
    report = Report(workspace, advice, markup.code)
    blocks = [report.summary(), *report.remarks()]
    for title, body in report.sections():
        lines = markup.table(*body) if isinstance(body, Table) else body
        blocks += [f"## {title}", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"
