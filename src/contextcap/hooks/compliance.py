"""Runs the six compliance rules, as strictly as `contextcap compliance`."""

from contextcap.cli import run_hook


def main() -> int:
    return run_hook("contextcap-compliance", "compliance")
