"""`contextcap fit`."""

import argparse
import shlex

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.commands.fit import fit
from contextcap.errors import UsageError
from contextcap.shrink.fit.brief import as_brief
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
    add("--brief", action="store_true", help="print a task for your own agent, and no plan")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="HEADING",
        help="never move this section; repeatable",
    )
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


def _same_limits(args: argparse.Namespace) -> str:
    words = ["contextcap", "fit"]
    if args.directory:
        words.append(args.directory)
    for flag in ("budget", "tokenizer", "config"):
        if getattr(args, flag) is not None:
            words += [f"--{flag}", str(getattr(args, flag))]
    for agent in args.agent or ():
        words += ["--agent", agent]
    if args.strict:
        words.append("--strict")
    return shlex.join(words)


def run(args: argparse.Namespace) -> int:
    if args.brief and (args.write or args.format == "json"):
        raise UsageError(
            "--brief only prints a task, so it takes neither --write nor --format json"
        )
    plan, is_written = fit(
        args.directory,
        options.survey_options(args),
        budget=args.budget,
        write=args.write,
        strict=args.strict,
        detail_dir=args.detail_dir,
        keep=args.keep,
    )
    if args.brief:
        terminal.show(as_brief(plan, _same_limits(args)))
        return 0
    if args.format == "json":
        terminal.emit_json(as_json(plan, is_written))
    else:
        style = Style(terminal.wants_colour())
        terminal.show(as_text(plan, is_written, style, with_diff=not args.no_diff))
    return 0 if plan.succeeds else 1
