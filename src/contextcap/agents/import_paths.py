"""Tells a path from a name after an `@`, and guesses the path that was meant."""

import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase

from contextcap.documents.markdown.mentions import Mention
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths

DOCUMENT_EXTENSIONS = ("md", "mdx", "mdc", "markdown", "txt", "rst", "adoc")
_DATA_EXTENSIONS = ("json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "xml", "csv", "example")
_SOURCE_EXTENSION = lazy_pattern(
    r"[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cpp|cs|php|sh|sql|css|html|vue|proto|prisma|graphql"
)
_WELL_KNOWN_FILES = ("README", "CONTRIBUTING", "CHANGELOG", "Makefile", "Dockerfile")
_PLACEHOLDER = lazy_pattern(r"[*{}<>$]|(?:^|/)path/to/|(?<!\[)\.\.\.|://|(?<!/)@")
# Brackets that close are part of a name, as in Next.js's `(auth)/` and `[id]/`.
_PATH = lazy_pattern(
    r"""(?:[A-Za-z]:(?=[/\\]))?(?:\([\w.-]++\)(?=/)|\[++[\w.-]++\]++|"""
    r"""(?!(?<=\.md)[^\x00-\x7f])[^,;:!?()\]}'"|，。、；：！？（）「」『』【】—…’”])*+"""
)
_DOTFILE = lazy_pattern(r"\.[a-z][\w-]+")
_EXTENSION = lazy_pattern(r"\.([A-Za-z][A-Za-z0-9]{0,9})$")
_MAX_SIBLINGS_COMPARED = 500
_MAX_NAMESAKES = 3


def without_punctuation(written: str) -> str:
    """The path up to where the sentence around it goes on."""
    path = _PATH.match(written)
    return path[0].rstrip(".") if path else ""


def is_document(path: str) -> bool:
    return path.rpartition(".")[2].lower() in DOCUMENT_EXTENSIONS


def is_meant_as_file(
    written: str, mention: Mention, folders: list[str], repository: Repository
) -> bool:
    """Whether an unresolved token can only be a path. `@alice` and `@types/node` are not."""
    if not written or written.endswith("/") or _PLACEHOLDER.search(written):
        return False
    found = _EXTENSION.search(written)
    extension = found[1].lower() if found else ""
    if extension in DOCUMENT_EXTENSIONS or written in _WELL_KNOWN_FILES:
        return True
    if written.startswith("~/") or _DOTFILE.fullmatch(written):
        return True
    if written.startswith(("./", "../")):
        return bool(extension) or mention.stands_alone
    is_data = extension in _DATA_EXTENSIONS
    is_source = bool(_SOURCE_EXTENSION.fullmatch(extension))
    # A list item or a sentence can name a package, such as @types/chart.js or @next.js.
    fills_line = mention.stands_alone and mention.column == 1
    if extension == "js" and written.count("/") <= 1 and not fills_line:
        return False
    first, slash, _ = written.partition("/")
    if not first:  # `@/components/Button.tsx` is a bundler's alias.
        return fills_line and is_data
    if not (is_data or is_source):
        if not (slash and mention.stands_alone):
            return False
        return any(repository.is_file(paths.join(folder, f"{written}.md")) for folder in folders)
    if fills_line:
        return True
    if not slash:
        return is_data
    return any(repository.is_folder(paths.join(folder, first)) for folder in folders)


def spelled(path: str, directory: str) -> str:
    """The import that reaches `path` from a file in `directory`."""
    return "@" + paths.relative(path, directory).replace(" ", "\\ ")


def names_several(written: str, folder: str, mention: Mention, repository: Repository) -> bool:
    """Whether it is a folder of documents or a pattern for some. `@docs` may be a team's name."""
    holder, _, pattern = written.rstrip(".,;:)").partition("*")[0].rpartition("/")
    if "*" in written:
        pattern = paths.basename(written.rstrip(".,;:)"))
    elif mention.stands_alone and "/" in written:
        holder, pattern = written, "*"
    else:
        return False
    found = paths.follow(folder, holder or ".")
    if found is None or not repository.is_folder(found):
        return False
    names = map(paths.basename, repository.children(found))
    return any(name.endswith(".md") and fnmatchcase(name, pattern) for name in names)


def set_apart(written: str, bare: str) -> tuple[str, str] | None:
    """The text to replace, and its replacement, so that no punctuation touches the path."""
    quote = written[0]
    if written == f"{quote}{bare}{quote}":
        return written, bare
    rest = written.removeprefix(bare)
    # A space would spoil a possessive, a line number or a quotation.
    if not written.startswith(bare) or re.match(r"""['’"”]|:\d|.*@""", rest):
        return None
    return bare, f"{bare} "


def with_names_of(actual: str, written: str) -> str:
    """`written` with each name spelled as in `actual`, the file that it was meant to reach."""
    steps = written.split("/")
    names = actual.split("/")
    for position in reversed(range(len(steps))):
        if names and _fold(steps[position]) == _fold(names[-1]):
            steps[position] = names.pop()
    return "/".join(steps)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Spellings:
    """Finds a file as macOS and Windows would: whatever its letter case or Unicode normal form."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._by_folder: dict[str, dict[str, str]] = {}

    def other(self, path: str) -> str | None:
        """The file that only a forgiving file system finds by this path."""
        found = paths.ROOT
        for name in path.split("/"):
            exact = paths.join(found, name)
            if self._repository.exists(exact):
                found = exact
            elif _fold(name) in self._in(found):
                found = self._in(found)[_fold(name)]
            else:
                return None
        if found != path and self._repository.is_file(found):
            return found
        return None

    def _in(self, folder: str) -> dict[str, str]:
        if folder not in self._by_folder:
            children = self._repository.children(folder)
            self._by_folder[folder] = {_fold(paths.basename(child)): child for child in children}
        return self._by_folder[folder]


def likely_target(written: str, directory: str, repository: Repository) -> str | None:
    from difflib import get_close_matches

    written = written.replace("\\_", "_").replace("\\", "/")
    sought = paths.follow(directory, written) or ""
    for guess in (sought, paths.follow(paths.ROOT, written), f"{sought}.md"):
        if guess and repository.is_file(guess):
            return guess
    name = paths.basename(written)
    moved = [path for path in repository.named(name) if repository.is_file(path)]
    if 0 < len(moved) <= _MAX_NAMESAKES:
        return max(moved, key=lambda path: len(posixpath.commonpath([path, sought])))
    folder = paths.parent(sought)
    siblings = repository.children(folder)[:_MAX_SIBLINGS_COMPARED]
    names = [paths.basename(path) for path in siblings if repository.is_file(path)]
    close = get_close_matches(name[:255], names, n=1, cutoff=0.8)
    if close:
        return paths.join(folder, close[0])
    return None
