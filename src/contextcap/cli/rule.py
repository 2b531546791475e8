"""`contextcap rule`."""

import argparse

from contextcap.cli.terminal import show
from contextcap.gate.selection import matching_rules
from contextcap.rules import RULES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="the rule to explain (default: list all)"
    )


def run(args: argparse.Namespace) -> int:
    if args.id is None:
        width = max(map(len, RULES))
        show("".join(f"{rule.id:<{width}}  {rule.summary}\n" for rule in RULES.values()))
        return 0
    wanted = matching_rules([args.id])
    pages = (
        f"{rule.id}: {rule.summary}\nDefault: {rule.default}.\n\n{rule.documentation}"
        for rule in RULES.values()
        if rule.id in wanted
    )
    show("\n".join(pages))
    return 0
