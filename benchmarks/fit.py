"""What `fit` plans for each repository of a corpus, at several budgets.

Usage: python benchmarks/fit.py CORPUS [BUDGET...], where CORPUS holds one repository per folder.
Nothing is written. Exits 1 if a plan breaks a promise or leaves work for a second run.
"""

import sys
import time
from pathlib import Path

from contextcap.gate import open_survey
from contextcap.repository import locate
from contextcap.shrink.fit.model import Goal
from contextcap.shrink.fit.plan import make_plan

BUDGETS = (12_000, 6_000, 3_000, 1_500)


def main(corpus, budgets):
    failures = 0
    print(
        "| Repository | Budget | Largest startup | After | Files | Rules moved | Result | Seconds |"
    )
    print("|---|--:|--:|--:|--:|--:|---|--:|")
    for folder in sorted(path for path in Path(corpus).iterdir() if path.is_dir()):
        for budget in budgets:
            started = time.process_time()
            plan = make_plan(open_survey(locate(str(folder)).work_tree()), Goal(budget))
            seconds = time.process_time() - started
            if not plan.steps and plan.succeeds:
                continue
            result = "fits" if plan.succeeds else "; ".join(plan.faults) or "out of reach"
            if plan.reaches_budget and make_plan(plan.after, Goal(budget)).steps:
                result = "a second run has work to do"
            failures += result not in ("fits", "out of reach")
            before, after = (
                max(load.startup_tokens for load in survey.loads)
                for survey in (plan.before, plan.after)
            )
            print(
                f"| {folder.name} | {budget:,} | {before:,} | {after:,} "
                f"| {len(plan.outcome.files)} | {len(plan.moved_constraints)} "
                f"| {result} | {seconds:.1f} |"
            )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], [int(budget) for budget in sys.argv[2:]] or BUDGETS))
