"""Runs every rule."""

from contextcap.cli import run_hook


def main() -> int:
    return run_hook("contextcap", None)
