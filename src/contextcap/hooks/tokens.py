"""Runs every rule about size in tokens or bytes."""

from contextcap.cli import run_hook


def main() -> int:
    return run_hook("contextcap-tokens", "tokens")
