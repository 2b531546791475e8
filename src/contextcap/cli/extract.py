"""`contextcap extract`."""

import argparse

from contextcap.cli import optimizer_options, terminal
from contextcap.commands.extract import Extracted, ExtractOptions, extract
from contextcap.commands.input_files import EXIT_BAD_INPUT
from contextcap.wording import counted

CRASH_EXIT_CODE = EXIT_BAD_INPUT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-i", "--input", required=True, metavar="FILE", help="the document to split")
    add("-d", "--detail-dir", required=True, metavar="DIR", help="where the detail files go")
    add("-r", "--detail-ref", metavar="PREFIX", help="how the index spells DIR (default: DIR)")
    add("-o", "--output", metavar="FILE", help="write the index here, and print nothing")
    add("-v", "--verbose", action="store_true", help="list the files and figures on stderr")
    add("--keep-constraints", action="store_true", help="repeat must/never rules in the index")
    add("--force", action="store_true", help="replace detail files that hold something else")
    optimizer_options.add_format(parser)
    optimizer_options.add_tokenizer(parser)


def run(args: argparse.Namespace) -> int:
    options = ExtractOptions(
        input=args.input,
        detail_dir=args.detail_dir,
        detail_ref=args.detail_ref,
        output=args.output,
        keep_constraints=args.keep_constraints,
        force=args.force,
        tokenizer=args.tokenizer,
    )
    extracted = extract(options)

    remarks = [f"replaced {path}" for path in extracted.replaced]
    if args.verbose:
        remarks += [f"wrote {path}" for path in extracted.written]
        remarks.append(_figures(extracted))
    if args.output is not None and args.format is None:
        remarks += extracted.notes
    elif optimizer_options.wants_json(args.format):
        terminal.emit_json(extracted.json_fields())
    else:
        if args.output is None:
            terminal.say(*extracted.extraction.index_text.split("\n"))
        terminal.say(_figures(extracted), *extracted.notes)
    for remark in remarks:
        terminal.complain(remark)
    return 0


def _figures(extracted: Extracted) -> str:
    percent = extracted.reduction_percent
    direction = "less" if percent >= 0 else "more"
    files = counted(len(extracted.extraction.details), "detail file")
    return (
        f"{extracted.original_tokens:,} -> {extracted.index_tokens:,} tokens "
        f"({extracted.tokenizer}), {abs(percent)}% {direction}; {files} in {extracted.detail_dir}/."
    )
