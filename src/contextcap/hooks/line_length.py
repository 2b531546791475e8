"""Runs the rules about the number and length of lines."""

from contextcap.cli import run_hook


def main() -> int:
    return run_hook("contextcap-line-length", "line-length")
