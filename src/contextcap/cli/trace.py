"""`contextcap trace`."""

import argparse
import os

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.cli.check import output_request
from contextcap.commands.surveying import SurveyOptions
from contextcap.commands.trace import TraceOptions, trace
from contextcap.errors import UsageError
from contextcap.reports.runs import FORMATS, render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="an agent's log or headless output, compressed or not; - is standard input",
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="what to print (default: text, or github in GitHub Actions)",
    )
    parser.add_argument(
        "--output",
        action="append",
        type=output_request,
        default=[],
        metavar="FORMAT=FILE",
        help="also write a report to a file; repeatable",
    )
    rules = "these rules: ids or patterns such as 'handoff-*', with commas between"
    options.add_names(parser, "--select", "RULES", f"run only {rules}")
    options.add_names(parser, "--ignore", "RULES", f"skip {rules}")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--tokenizer", metavar="NAME", help="{tokenizers}")
    options.add_config(parser)
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def run(args: argparse.Namespace) -> int:
    for _, path in args.output:
        if os.path.realpath(path) in map(os.path.realpath, args.files):
            raise UsageError(f"--output would replace the transcript {path}")
    survey_options = SurveyOptions(
        tokenizer=args.tokenizer, config=args.config, no_cache=args.no_cache
    )
    result = trace(args.files, TraceOptions(args.select, args.ignore, args.strict), survey_options)
    format_name = args.format or ("github" if terminal.in_github_actions() else "text")
    terminal.print_report(format_name, render(format_name, result, Style(terminal.wants_colour())))
    for file_format, path in args.output:
        terminal.write_report(path, render(file_format, result, Style()))
    return 0 if result.passed else 1
