"""Wording that the formats share."""

from contextcap.agents import STARTUP
from contextcap.breakdown.load_costs import Bill
from contextcap.breakdown.model import Breakdown
from contextcap.breakdown.recommendations import Recommendation
from contextcap.findings.model import titles
from contextcap.mvtt.rules.workspaces import roots
from contextcap.repository import paths
from contextcap.wording import counted

OVERLAP = "Savings can overlap. `contextcap fit` plans a set of edits and can make them."


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def when(moment: str) -> str:
    return "at startup" if moment == STARTUP else "on demand"


def place(directory: str) -> str:
    return "at the root" if directory == paths.ROOT else f"in {directory}/"


def startup_figure(bill: Bill) -> str:
    return f"{'at least ' * bool(bill.load.unmeasured_servers)}{bill.total.startup:,}"


def limits(bill: Bill) -> str:
    return f"warning over {bill.budget.warn:,}, error over {bill.budget.fail:,}"


def reach(advice: Recommendation) -> str:
    return when(advice.when) + (f" for {titles(advice.agents)}" if advice.agents else "")


def saving(advice: Recommendation) -> str:
    return f"saves {counted(advice.tokens_saved, 'token')} {reach(advice)}"


def nothing_loads(breakdown: Breakdown) -> str:
    survey = breakdown.survey
    if published := survey.skills.keys() - survey.files.keys():
        return (
            f"Nothing loads here. Found {counted(len(published), 'skill')} that no agent loads "
            "from its place."
        )
    if roots(survey):
        return "Nothing loads here. `contextcap mvtt` measures the MVTT workspace."
    has_files = survey.files or any(agent.notes.faults for agent in survey.agents)
    return "Nothing loads here." if has_files else "No context files found."


def method(breakdown: Breakdown) -> str:
    if not breakdown.has_estimate:
        return "Counts come from ctok, an unofficial reconstruction of Claude's tokenizer."
    return (
        f"Counts and budgets are in {breakdown.tokenizer} tokens. The Claude estimate is what "
        "current Claude models would count for the same text."
    )
