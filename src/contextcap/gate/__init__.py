"""Runs the rules over a repository, and applies config, suppressions, baseline and base."""

from contextcap.gate.result import Result
from contextcap.gate.run import Options, run_gate
from contextcap.gate.session import open_survey

__all__ = ["Options", "Result", "open_survey", "run_gate"]
