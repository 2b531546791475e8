"""`contextcap rule`."""

import argparse

from contextcap.cli.terminal import show
from contextcap.commands.rule import find_rules
from contextcap.findings.rule import Rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="the rule to explain (default: list all)"
    )


def run(args: argparse.Namespace) -> int:
    rules = find_rules(args.id)
    if args.id is None:
        width = max(len(rule.id) for rule in rules)
        show("".join(f"{rule.id:<{width}}  {rule.summary}\n" for rule in rules))
    else:
        show("\n".join(_page(rule) for rule in rules))
    return 0


def _page(rule: Rule) -> str:
    return f"{rule.id}: {rule.summary}\nDefault: {rule.default}.\n\n{rule.documentation}"
