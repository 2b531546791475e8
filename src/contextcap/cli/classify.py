"""`contextcap classify`, with the flags and exit codes of the script that it replaces."""

import argparse
import os

from contextcap.cli import optimizer_options as shared
from contextcap.cli.terminal import show
from contextcap.documents import Document
from contextcap.errors import UnreadableFile
from contextcap.repository import locate, paths
from contextcap.shrink.classification.report import as_json, as_text
from contextcap.shrink.classification.verdict import classify

CRASH_EXIT_CODE = shared.EXIT_BAD_INPUT
_MARKDOWN_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("-p", "--path", help="a Markdown file, or a folder that holds SKILL.md")
    source.add_argument("-c", "--content", metavar="TEXT", help="the text itself")
    parser.add_argument(
        "-d", "--detailed", action="store_true", help="add the counts and each section's score"
    )
    shared.add_format(parser)


def run(args: argparse.Namespace) -> int:
    with shared.exit_code(shared.EXIT_BAD_INPUT):
        document = _from_text(args.content) if args.path is None else _from_path(args.path)
        if not document.body.strip():
            raise UnreadableFile(f"{document.path} has no text to classify")
    verdict = classify(document.structure)
    if shared.wants_json(args):
        shared.emit_json(as_json(verdict, args.detailed))
    else:
        show(as_text(verdict, args.detailed))
    return 0


def _from_text(content: str) -> Document:
    return Document("--content", content.encode(errors="replace"))


def _from_path(written: str) -> Document:
    location = locate()
    path = shared.find_input(location, written)
    if os.path.isdir(os.path.join(location.root, path)):
        return shared.open_document(location, paths.join(path, "SKILL.md"))
    document = shared.open_document(location, path)
    if not any(name.lower().endswith(_MARKDOWN_SUFFIXES) for name in (written, path)):
        raise UnreadableFile(f"{path} is not a Markdown file; pass other text with --content")
    return document
