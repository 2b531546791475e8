"""`contextcap fit`."""

import argparse

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.commands.fit import fit
from contextcap.shrink.fit.reports import as_json, as_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", nargs="?", metavar="DIR", help="fit only what loads in DIR or below it")
    add(
        "--budget",
        type=_tokens,
        metavar="N",
        help="startup tokens for each agent and directory (default: budgets.startup.warn)",
    )
    add("--write", action="store_true", help="apply the plan")
    add("--strict", action="store_true", help="also clear the size warnings of startup files")
    add("--detail-dir", metavar="DIR", help="where extracted sections go (default: agent-docs)")
    add("--no-diff", action="store_true", help="print only the steps")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    options.add_survey_flags(parser)


def _tokens(value: str) -> int:
    digits = value.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 16):
        raise argparse.ArgumentTypeError(
            f"expected a number of tokens, such as 12000, not {value!r}"
        )
    return int(digits)


def run(args: argparse.Namespace) -> int:
    plan, is_written = fit(
        args.directory,
        options.survey_options(args),
        budget=args.budget,
        write=args.write,
        strict=args.strict,
        detail_dir=args.detail_dir,
    )
    if args.format == "json":
        terminal.emit_json(as_json(plan, is_written))
    else:
        style = Style(terminal.wants_colour())
        terminal.show(as_text(plan, is_written, style, with_diff=not args.no_diff))
    return 0 if plan.succeeds else 1
