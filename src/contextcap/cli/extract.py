"""`contextcap extract`."""

import argparse
import os

from contextcap.cli import optimizer_options as shared
from contextcap.cli import terminal
from contextcap.documents import Document
from contextcap.errors import RunError, UnreadableFile
from contextcap.repository import Location, Repository, locate, paths
from contextcap.repository.writing import read_inside, resolve_inside, write_all
from contextcap.shrink.extraction import Destination, Extraction, extract
from contextcap.tokens.counter import TokenCounter
from contextcap.wording import counted, listed, printable

CRASH_EXIT_CODE = shared.EXIT_BAD_INPUT
_FILES_NAMED = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-i", "--input", required=True, metavar="FILE", help="the document to split")
    add("-d", "--detail-dir", required=True, metavar="DIR", help="where the detail files go")
    add("-r", "--detail-ref", metavar="PREFIX", help="how the index spells DIR (default: DIR)")
    add("-o", "--output", metavar="FILE", help="write the index here, and print nothing")
    add("-v", "--verbose", action="store_true", help="list the files and figures on stderr")
    add("--keep-constraints", action="store_true", help="repeat must/never rules in the index")
    add("--force", action="store_true", help="replace detail files that hold something else")
    shared.add_format(parser)
    shared.add_tokenizer(parser)


def run(args: argparse.Namespace) -> int:
    location = locate()
    document = shared.open_input(location, args.input, to_rewrite=True)
    repository = location.work_tree()
    count = shared.token_counter(args, repository)
    destination = _destination(args, location, document)
    result = extract(document, repository, destination, keeps_constraints=args.keep_constraints)
    changes = {detail.path: detail.text.encode() for detail in result.details}
    changes = _not_yet_written(location, changes, args.force)
    if args.output is not None:
        saved = document.saved
        index = saved.new_lines(result.index_text)
        is_in_place = destination.index_path == document.path
        changes[destination.index_path] = saved.encode(index) if is_in_place else index.encode()
    write_all(location, changes)

    metrics = _metrics(document, result, count)
    figures = _figures(metrics, destination, count)
    notes = _notes(result, repository)
    remarks = [*(f"wrote {path}" for path in changes), figures] if args.verbose else []
    if args.output is not None and args.format is None:
        remarks += notes
    elif shared.wants_json(args):
        shared.emit_json(_as_json(result, destination, metrics, notes))
    else:
        index_lines = result.index_text.split("\n") if args.output is None else []
        terminal.show("".join(f"{printable(line)}\n" for line in [*index_lines, figures, *notes]))
    for remark in remarks:
        terminal.complain(remark)
    return 0


def _destination(args: argparse.Namespace, location: Location, document: Document) -> Destination:
    base = shared.input_base(location, args.input)
    with shared.exit_code(shared.EXIT_BAD_INPUT):
        folder = resolve_inside(location, args.detail_dir, base)
        for step in paths.lineage(folder):
            on_disk = os.path.join(location.root, step)
            if os.path.lexists(on_disk) and not os.path.isdir(on_disk):
                raise RunError(f"cannot put detail files in {folder}: {step} is not a folder")
    index_path = document.path
    if args.output is not None:
        with shared.exit_code(shared.EXIT_WRITE_FAILED):
            index_path = resolve_inside(location, args.output, base)
    shown_as = folder if args.detail_ref is None else args.detail_ref.rstrip("/") or paths.ROOT
    return Destination(folder, shown_as, index_path)


def _not_yet_written(
    location: Location, details: dict[str, bytes], may_replace: bool
) -> dict[str, bytes]:
    changes, in_the_way = {}, []
    for path, data in details.items():
        try:
            if read_inside(location, path) == data:
                continue
        except UnreadableFile:
            pass
        changes[path] = data
        if os.path.lexists(os.path.join(location.root, path)):
            in_the_way.append(path)
    if in_the_way and not may_replace:
        more = len(in_the_way) - _FILES_NAMED
        names = listed([*in_the_way[:_FILES_NAMED], *[f"{more:,} more"] * (more > 0)])
        raise RunError(
            f"{names} would be replaced. Choose another --detail-dir, or pass --force. "
            "No file was changed."
        )
    return changes


def _metrics(document: Document, result: Extraction, count: TokenCounter) -> dict[str, float]:
    before, after = count(document.text), count(result.index_text)
    return {
        "original_tokens": before,
        "index_tokens": after,
        "reduction_percent": round(100 * (before - after) / before, 1) if before else 0.0,
        "sections_extracted": len(result.details),
        "detail_files_written": len(result.details),
        "constraints_kept": result.constraints_kept,
        "constraints_moved": result.constraints_moved,
    }


def _figures(metrics: dict[str, float], destination: Destination, count: TokenCounter) -> str:
    change = metrics["reduction_percent"]
    return (
        f"{metrics['original_tokens']:,} -> {metrics['index_tokens']:,} tokens "
        f"({count.tokenizer}), {abs(change)}% {'less' if change >= 0 else 'more'}; "
        f"{counted(int(metrics['detail_files_written']), 'detail file')} in {destination.folder}/."
    )


def _notes(result: Extraction, repository: Repository) -> list[str]:
    notes = []
    if result.index_text and not result.details:
        notes.append("The input is an index already, with no section left to extract.")
    if result.constraints_moved:
        notes.append(
            f"{counted(result.constraints_moved, 'must/never rule')} moved out of the index; "
            "--keep-constraints keeps constraints in it."
        )
    if result.imports_moved:
        notes.append(
            f"The index no longer loads {counted(result.imports_moved, 'imported file')}; "
            "the imports are in the detail files."
        )
    if ignored := [detail.path for detail in result.details if repository.is_ignored(detail.path)]:
        notes.append(f"Git ignores {ignored[0]}, so other checkouts will lack it.")
    return notes


def _as_json(
    result: Extraction, destination: Destination, metrics: dict[str, float], notes: list[str]
) -> dict[str, object]:
    return {
        "success": True,
        "index_content": result.index_text,
        "detail_dir": destination.folder,
        "metrics": metrics,
        "detail_files": [detail.path for detail in result.details],
        "notes": notes,
    }
