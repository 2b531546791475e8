"""Knowledge that nothing loads, or that is there twice."""

import hashlib
from collections.abc import Iterator

from contextcap.mvtt import layout
from contextcap.mvtt.knowledge import Knowledge
from contextcap.mvtt.model import File, Group, Remark
from contextcap.mvtt.reader import Reader
from contextcap.mvtt.registry import Entry
from contextcap.repository import paths


def unused_files(reader: Reader, knowledge: Knowledge) -> Iterator[Remark]:
    seen = set(knowledge.named)
    seen.add(reader.repository.resolve(reader.path(layout.PROJECT_CONTEXT)).path)
    maybe_loaded = tuple(knowledge.dynamic_prefixes)
    for path in sorted(reader.search(reader.path(layout.KNOWLEDGE))):
        real = reader.repository.resolve(path)
        if not real.is_file or real.path in seen or path.startswith(maybe_loaded):
            continue
        if not _needs_no_entry(reader, path):
            seen.add(real.path)
            document = reader.library.find(path)
            tokens = reader.library.count(document.text) if document else 0
            yield Remark("unused-file", path, {"tokens": tokens})


def _needs_no_entry(reader: Reader, path: str) -> bool:
    *folders, name = path.removeprefix(reader.root).split("/")
    is_generated = paths.is_within(path, reader.path(layout.GENERATED))
    return (
        name == layout.MANIFEST_NAME
        or layout.ARCHIVE_NAME in folders
        or (is_generated and name == paths.basename(layout.PROJECT_CONTEXT))
        or layout.belongs_to_mvtt(reader.root, path)
    )


def identical_files(reader: Reader, knowledge: Knowledge) -> Iterator[Remark]:
    """Compares decoded text, so that a checkout's line endings change nothing."""
    by_content: dict[bytes, list[File]] = {}
    for file in sorted({binding.file for binding in knowledge.bindings}):
        text = reader.library.open(file.path).text
        if text.strip() and not layout.belongs_to_mvtt(reader.root, file.path):
            by_content.setdefault(hashlib.sha256(text.encode()).digest(), []).append(file)
    for first, *copies in by_content.values():
        if copies:
            others = [copy.path for copy in copies]
            yield Remark(
                "duplicate-content", first.path, {"tokens": first.tokens, "others": others}
            )


def repeated_ids(reader: Reader, knowledge: Knowledge, entries: list[Entry]) -> Iterator[Remark]:
    lines: dict[str, dict[str, int]] = {}
    for entry in entries:
        if entry.id and entry.skill is not None:
            lines.setdefault(entry.id, {}).setdefault(entry.skill, entry.line)
    for name, line_of_skill in lines.items():
        if len(line_of_skill) > 1:
            named = knowledge.files_of_id.get(name, [])
            group = Group.of(f for f in named if not layout.belongs_to_mvtt(reader.root, f.path))
            yield Remark(
                "duplicate-id",
                group.files[0].path if group.files else reader.path(layout.KNOWLEDGE),
                {"id": name, "skills": list(line_of_skill), "tokens": group.tokens},
                (reader.path(layout.REGISTRY), max(line_of_skill.values())),
            )
