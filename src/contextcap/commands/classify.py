"""Tells whether a text belongs in a skill or in passive context."""

import os

from contextcap.commands.input_files import EXIT_BAD_INPUT, WorkingDirectory, exit_code
from contextcap.documents import Document
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repository import paths
from contextcap.shrink.classification import verdict

_MARKDOWN_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown")


def classify(
    path: str | None, content: str | None, directory: str | None = None
) -> verdict.Verdict:
    with exit_code(EXIT_BAD_INPUT):
        if path is not None and content is None:
            document = _open(WorkingDirectory(directory), path)
        elif content is not None and path is None:
            document = Document("--content", content.encode(errors="replace"))
        else:
            raise UsageError("classify takes either a path or content")
        if not document.body.strip():
            raise UnreadableFile(f"{document.path} has no text to classify")
    return verdict.classify(document.structure)


def _open(here: WorkingDirectory, written: str) -> Document:
    path = here.find(written)
    if os.path.isdir(here.location.on_disk(path)):
        return here.open(paths.join(path, "SKILL.md"))
    document = here.open(path)
    if not any(name.lower().endswith(_MARKDOWN_SUFFIXES) for name in (written, path)):
        raise UnreadableFile(f"{path} is not a Markdown file; pass other text with --content")
    return document
