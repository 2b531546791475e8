"""Splits a document into an index and detail files."""

import argparse
import os

from contextcap.agents.wording import some
from contextcap.commands import options
from contextcap.commands.input_files import (
    EXIT_BAD_INPUT,
    WorkingDirectory,
    exit_code,
    replaced_files,
    repository_config,
)
from contextcap.commands.outputs import refuse_context_file
from contextcap.documents import Document
from contextcap.documents.tokens.counter import TOKENIZERS, TokenCounter
from contextcap.errors import RunError
from contextcap.gate.options import AnyPath
from contextcap.output import terminal
from contextcap.repo import Repository, paths
from contextcap.repo.paths import from_system
from contextcap.repo.writing import Change, read_before, resolve_inside, write_all
from contextcap.results.extract import ExtractResult, Metrics
from contextcap.shrink.extract import Destination, Detail, Extraction, percent_saved, split_document
from contextcap.wording import counted

CRASH_EXIT_CODE = EXIT_BAD_INPUT


def extract(
    input: AnyPath,
    *,
    detail_dir: AnyPath,
    detail_ref: str | None = None,
    output: AnyPath | None = None,
    keep_constraints: bool = False,
    force: bool = False,
    tokenizer: str | None = None,
    cwd: AnyPath | None = None,
) -> ExtractResult:
    """Writes a document's sections to `detail_dir`, and its index to `output` if that is given."""
    options.require_choice("tokenizer", tokenizer, TOKENIZERS)
    here = WorkingDirectory(cwd)
    input = os.fspath(input)
    document = here.open_to_rewrite(input)
    repository = here.location.work_tree()
    count = TokenCounter(tokenizer or repository_config(repository).tokenizer)
    folder = shown_as = _detail_folder(here, os.fspath(detail_dir), input)
    if detail_ref is not None:
        shown_as = from_system(detail_ref).rstrip("/") or paths.ROOT
    index_path = document.path if output is None else here.find_output(os.fspath(output), input)
    destination = Destination(folder, shown_as, index_path)
    split = split_document(document, repository, destination, keeps_constraints=keep_constraints)
    changes = {detail.path: _detail_change(here, document, detail) for detail in split.details}
    in_the_way = [path for path, one in changes.items() if one.before not in (None, one.after)]
    if output is not None:
        index = _index_bytes(document, split, destination)
        changes[index_path] = here.output_change(index_path, index, document)
    if in_the_way and not force:
        raise RunError(
            f"{some(in_the_way)} would be replaced. Choose another --detail-dir, or pass --force. "
            "No file was changed."
        )
    write_all(here.location, changes)

    original_tokens, index_tokens = count(document.text), count(split.index_text)
    return ExtractResult(
        success=True,
        index_content=split.index_text,
        detail_dir=folder,
        metrics=Metrics(
            original_tokens=original_tokens,
            index_tokens=index_tokens,
            reduction_percent=percent_saved(original_tokens, index_tokens),
            sections_extracted=len(split.details),
            detail_files_written=len(split.details),
            constraints_kept=split.constraints_kept,
            constraints_moved=split.constraints_moved,
        ),
        detail_files=[detail.path for detail in split.details],
        notes=_notes(split, repository),
        tokenizer=count.tokenizer,
        written=[path for path, change in changes.items() if change.after != change.before],
        replaced=replaced_files(changes, document),
    )


def _detail_folder(here: WorkingDirectory, detail_dir: str, input: str) -> str:
    with exit_code(EXIT_BAD_INPUT):
        folder = resolve_inside(here.location, detail_dir, here.base_for(input))
        for step in paths.lineage(folder):
            on_disk = here.location.on_disk(step)
            if os.path.lexists(on_disk) and not os.path.isdir(on_disk):
                raise RunError(f"cannot put detail files in {folder}: {step} is not a folder")
    return folder


def _detail_change(here: WorkingDirectory, document: Document, detail: Detail) -> Change:
    real = here.find_output(here.location.on_disk(detail.path), here.location.root)
    if real != detail.path:  # --force is for detail files, and a link may lead to any other.
        refuse_context_file(here.location.on_disk(real), here.location.root, real, b"")
    return Change(read_before(here.location, real), detail.text.encode(), [document.path])


def _index_bytes(document: Document, result: Extraction, destination: Destination) -> bytes:
    """An index that replaces the document keeps its encoding. A new file is UTF-8."""
    index = document.saved.new_lines(result.index_text)
    if destination.index_path == document.path:
        return document.saved.encode(index)
    return index.encode()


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
    ignored = [detail.path for detail in result.details if repository.is_ignored(detail.path)]
    if ignored:
        notes.append(f"Git ignores {ignored[0]}, so other checkouts will lack it.")
    return notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-i", "--input", required=True, metavar="FILE", help="the document to split")
    add("-d", "--detail-dir", required=True, metavar="DIR", help="where the detail files go")
    add("-r", "--detail-ref", metavar="PREFIX", help="how the index spells DIR (default: DIR)")
    add("-o", "--output", metavar="FILE", help="write the index here, and print nothing")
    add("-v", "--verbose", action="store_true", help="list the files and figures on stderr")
    add("--keep-constraints", action="store_true", help="repeat must/never rules in the index")
    add("--force", action="store_true", help="replace detail files that hold something else")
    options.add_format(parser)
    options.add_tokenizer(parser)


def run(args: argparse.Namespace) -> int:
    result = extract(args.input, detail_dir=args.detail_dir, **options.keywords(args, extract))
    remarks = [f"replaced {path}" for path in result.replaced]
    if args.verbose:
        remarks += [f"wrote {path}" for path in result.written]
        remarks.append(_figures(result))
    if args.output is not None and args.format is None:
        remarks += result.notes
    elif options.wants_json(args.format):
        terminal.emit_json(result.as_dict())
    else:
        if args.output is None:
            terminal.say(*result.index_content.split("\n"))
        terminal.say(_figures(result), *result.notes)
    for remark in remarks:
        terminal.complain(remark)
    return 0


def _figures(result: ExtractResult) -> str:
    metrics = result.metrics
    percent = metrics.reduction_percent
    direction = "less" if percent >= 0 else "more"
    files = counted(len(result.detail_files), "detail file")
    return (
        f"{metrics.original_tokens:,} -> {metrics.index_tokens:,} tokens "
        f"({result.tokenizer}), {abs(percent)}% {direction}; {files} in {result.detail_dir}/."
    )
