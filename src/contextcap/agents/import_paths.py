"""Tells a path from a name after an `@`, and guesses the path that was meant."""

import posixpath
import re
import unicodedata

from contextcap.repository import Repository, paths

_DOCUMENT_EXTENSIONS = ("md", "mdx", "mdc", "markdown", "txt", "rst", "adoc")
_DATA_EXTENSIONS = ("json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "xml", "csv", "example")
_SOURCE_EXTENSION = re.compile(
    r"[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cpp|cs|php|sh|sql|css|html|vue|proto|prisma|graphql"
)
_WELL_KNOWN_FILES = ("README", "CONTRIBUTING", "CHANGELOG", "Makefile", "Dockerfile")
_PLACEHOLDER = re.compile(r"[*{}<>$\[]|(?:^|/)path/to/|\.\.\.|://|@")
_SENTENCE_RESUMES = re.compile(
    r"""[,;:!?)\]}'"|，。、；：！？（）「」『』【】—…’”]|(?<=\.md)[^\x00-\x7f]"""
)
_EXTENSION = re.compile(r"\.([A-Za-z][A-Za-z0-9]{0,9})$")
_MAX_SIBLINGS_COMPARED = 500


def without_punctuation(written: str) -> str:
    """The path up to where the sentence around it goes on."""
    drive = 2 if paths.is_absolute(written) else 0
    resumes = _SENTENCE_RESUMES.search(written, drive)
    return written[: resumes.start() if resumes else None].rstrip(".")


def is_document(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _DOCUMENT_EXTENSIONS


def is_meant_as_file(
    written: str, stands_alone: bool, folders: list[str], repository: Repository
) -> bool:
    """Whether an unresolved token can only be a path. `@alice` and `@types/node` are not."""
    if not written or written.endswith("/") or _PLACEHOLDER.search(written):
        return False
    found = _EXTENSION.search(written)
    extension = found[1].lower() if found else ""
    if extension in _DOCUMENT_EXTENSIONS or written in _WELL_KNOWN_FILES:
        return True
    if written.startswith("~/"):
        return True
    if written.startswith(("./", "../")):
        return bool(extension) or stands_alone
    first, slash, _ = written.partition("/")
    if not slash:
        return extension in _DATA_EXTENSIONS
    if not first:  # `@/components/Button.tsx` is a bundler's alias.
        return stands_alone and extension in _DATA_EXTENSIONS
    if extension in _DATA_EXTENSIONS and stands_alone:
        return True
    if extension in _DATA_EXTENSIONS or _SOURCE_EXTENSION.fullmatch(extension):
        return any(repository.is_folder(paths.join(folder, first)) for folder in folders)
    return stands_alone and any(repository.is_file(paths.join(f, f"{written}.md")) for f in folders)


def spelled(path: str, directory: str) -> str:
    """The import that reaches `path` from a file in `directory`."""
    return "@" + paths.relative(path, directory).replace(" ", "\\ ")


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def other_spelling(path: str, repository: Repository) -> str | None:
    """The file that only a forgiving file system finds by this path."""
    found = paths.ROOT
    for name in path.split("/"):
        exact = paths.join(found, name)
        if not repository.exists(exact):
            alike = (
                c for c in repository.children(found) if _fold(paths.basename(c)) == _fold(name)
            )
            exact = next(alike, "")
        if not (found := exact):
            return None
    return found if found != path and repository.is_file(found) else None


def likely_target(written: str, directory: str, repository: Repository) -> str | None:
    from difflib import get_close_matches

    written = written.replace("\\_", "_").replace("\\", "/")
    sought = paths.follow(directory, written) or ""
    for guess in (sought, paths.follow(paths.ROOT, written), f"{sought}.md"):
        if guess and repository.is_file(guess):
            return guess
    name = paths.basename(written)
    siblings = repository.children(paths.parent(sought))[:_MAX_SIBLINGS_COMPARED]
    names = [paths.basename(path) for path in siblings if repository.is_file(path)]
    moved = [path for path in repository.named(name) if repository.is_file(path)]
    if 0 < len(moved) <= 3:
        return max(moved, key=lambda path: len(posixpath.commonpath([path, sought])))
    close = get_close_matches(name[:255], names, n=1, cutoff=0.8)
    return paths.join(paths.parent(sought), close[0]) if close else None
