"""Says a document in fewer tokens."""

import argparse
import importlib.util
import os
import re
import shlex
from urllib.parse import unquote

from contextcap.agents.import_paths import is_document
from contextcap.commands import options
from contextcap.commands.input_files import WorkingDirectory, replaced_files, repository_config
from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.tokens.counter import TOKENIZERS, TokenCounter
from contextcap.errors import ContextcapError
from contextcap.gate.options import AnyPath
from contextcap.output import terminal
from contextcap.repo import Repository, paths
from contextcap.repo.writing import write_all
from contextcap.results.compress import CompressResult, Metrics
from contextcap.shrink import compress as engine
from contextcap.shrink.compress import LEVELS
from contextcap.shrink.extract import Destination, percent_saved, split_document
from contextcap.wording import printable

_LINK_TO_ANCHOR = re.compile(r"(?<![\w%./-])([\w%./-]++)#([\w%-]++)")
# Below these, an agent's extra reads of detail files would cost more than an index saves.
_MIN_TOKENS_FOR_EXTRACT = 300
_TIMES_BETTER = 2


class MissingTiktoken(ContextcapError):
    exit_code = 4


def compress(
    input: AnyPath,
    *,
    level: str = "medium",
    output: AnyPath | None = None,
    tokenizer: str | None = None,
    cwd: AnyPath | None = None,
) -> CompressResult:
    """Says a document in fewer tokens, and writes that to `output` if it is given."""
    options.require_choice("level", level, LEVELS)
    options.require_choice("tokenizer", tokenizer, TOKENIZERS)
    here = WorkingDirectory(cwd)
    document = here.open_to_rewrite(os.fspath(input))
    output_path = None
    if output is not None:
        output_path = here.find_output(os.fspath(output), os.fspath(input))
    repository = here.location.work_tree()
    config = repository_config(repository)
    count = TokenCounter(tokenizer or config.tokenizer)
    if count.tokenizer.endswith("_base") and importlib.util.find_spec("tiktoken") is None:
        raise MissingTiktoken("tiktoken is not installed. Install it with: pip install tiktoken")

    max_line_length = config.for_path(document.path).max_line_length
    anchors = _anchors_linked_to(document.path, repository)
    text = engine.compress(document.text, level, count, max_line_length, anchors)
    engine.verify(document.text, text, level, count)
    original_tokens, compressed_tokens = count(document.text), count(text)
    metrics = Metrics(
        original_tokens=original_tokens,
        compressed_tokens=compressed_tokens,
        reduction_percent=percent_saved(original_tokens, compressed_tokens),
        original_size=len(document.text),
        compressed_size=len(text),
        compression_level=level,
    )
    notes = _advice_to_extract(document, metrics, repository, count)

    replaced = []
    if output_path is not None:
        data = document.saved.with_edits([Edit(0, len(document.text), text)])
        changes = {output_path: here.output_change(output_path, data, document)}
        write_all(here.location, changes)
        replaced = replaced_files(changes, document)
    return CompressResult(
        success=True,
        compressed_content=text,
        index_file=None,
        metrics=metrics,
        tokenizer=count.tokenizer,
        notes=notes,
        path=document.path,
        output=output_path,
        replaced=replaced,
    )


def _advice_to_extract(
    document: Document, metrics: Metrics, repository: Repository, count: TokenCounter
) -> list[str]:
    """A note if `extract` would save far more, with the saving of the command that it suggests."""
    folder = paths.join(paths.parent(document.path), "details")
    destination = Destination(folder, folder, document.path)
    split = split_document(document, repository, destination, keeps_constraints=True)
    index_tokens = count(split.index_text)
    by_extracting = metrics.original_tokens - index_tokens
    by_compressing = metrics.original_tokens - metrics.compressed_tokens
    is_far_more = by_extracting >= max(_TIMES_BETTER * by_compressing, _MIN_TOKENS_FOR_EXTRACT)
    if not is_far_more or len(split.details) < 2:
        return []
    command = ["contextcap", "extract", "-i", document.path, "-d", folder, "--keep-constraints"]
    percent = percent_saved(metrics.original_tokens, index_tokens)
    return [f"An index of the original's sections would save {percent}%: {shlex.join(command)}"]


def _anchors_linked_to(path: str, repository: Repository) -> set[str]:
    """Links to any file of this name count, since keeping a heading costs a token at most."""
    anchors = set()
    for other in filter(is_document, repository.every_path()):
        text = (repository.read_if_present(other) or b"").decode("utf-8", "replace")
        for written, anchor in _LINK_TO_ANCHOR.findall(text):
            target = paths.follow(paths.parent(other), unquote(written))
            real = repository.resolve(target).path if target else unquote(written)
            if paths.basename(real) == paths.basename(path):
                anchors.add(anchor)
    return anchors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-i", "--input", required=True, metavar="FILE", help="a Markdown file")
    parser.add_argument(
        "-l",
        "--level",
        choices=LEVELS,
        default="medium",
        help="light: layout only; medium (default): filler too; aggressive: articles too",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write the text here, which may be the input"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="report the saving on stderr")
    parser.add_argument(
        "--force", action="store_true", help="never needed: only the file that -o names is written"
    )
    options.add_format(parser)
    options.add_tokenizer(parser)


def run(args: argparse.Namespace) -> int:
    result = compress(args.input, level=args.level, output=args.output, tokenizer=args.tokenizer)
    for path in result.replaced:
        terminal.complain(f"replaced {path}")
    wants_json = options.wants_json(args.format)
    metrics = result.metrics
    summary = (
        f"{result.path}: {metrics.original_tokens:,} -> {metrics.compressed_tokens:,} tokens "
        f"at level {metrics.compression_level}, a reduction of {metrics.reduction_percent}%."
    )
    if result.output is not None:
        summary += f" Wrote {result.output}."
    elif wants_json:
        terminal.emit_json(result.as_dict())
    else:
        _print(result.compressed_content)
    if args.verbose or not wants_json:
        for remark in (summary, *result.notes):
            terminal.complain(remark)
    return 0


def _print(text: str) -> None:
    """A pipe gets the exact text. A terminal gets it with control characters escaped."""
    if terminal.is_terminal():
        terminal.show("\n".join(printable(line.expandtabs(4)) for line in text.split("\n")))
    else:
        terminal.emit(text)
