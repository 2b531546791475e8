"""Runs the rules about imports and symlinks."""

from contextcap.cli import run_hook


def main() -> int:
    return run_hook("contextcap-imports", "imports")
