"""Runs the rule about repeated passages."""

from contextcap.cli import run_hook


def main() -> int:
    return run_hook("contextcap-duplicates", "duplicates")
