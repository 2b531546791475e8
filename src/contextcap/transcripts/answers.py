"""Whether a subagent's answer lets its reader check it."""

import re

_EXTENSIONS = (
    "c|cc|cfg|cjs|cpp|cs|css|csv|dart|ex|exs|go|gradle|h|hpp|hs|html|ini|ipynb|java|js|json|jsonl"
    "|jsx|kt|lock|log|lua|md|mdc|mdx|mjs|mod|php|proto|ps1|py|rb|rs|rst|scala|scss|sh|sql|svelte"
    "|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml|zig"
)
_FILE = re.compile(
    rf"""(?x)
        .*\w\.(?:{_EXTENSIONS})  # Not fmt.Errorf, nor e.g.
      | .*[/\\].*\w\.[a-z]\w{{1,7}}
      | (?:.*[/\\])?(?:Makefile|Dockerfile)
    """
)
_PRODUCT = re.compile(r"[A-Z][a-z]+\.js")  # Node.js
_WORD = re.compile(r"https?://[^\s)>\]]+|[\w./\\@~-]+(?::\d+)?", re.ASCII)
_WROTE = re.compile(
    r"(?i)\b(?:wrote|written|saved|stored)\b[^\n]{0,60}?\b(?:to|in|at|as):?\s+[`*\[(]*"
    r"([\w./\\@~-]{1,300})"
)
_LONGEST_PATH = 300


def references(answer: str) -> frozenset[str]:
    """The addresses and files that it names, the files with their lines."""
    found = set()
    for word in set(_WORD.findall(answer)):
        word = word.rstrip(".")
        if "://" in word or _is_file(word.partition(":")[0]):
            found.add(word)
    return frozenset(found)


def names_own_file(answer: str) -> bool:
    return any(_is_file(path.rstrip(".")) for path in _WROTE.findall(answer))


def _is_file(word: str) -> bool:
    if len(word) > _LONGEST_PATH or ("." not in word and not word.endswith("file")):
        return False
    return _FILE.fullmatch(word) is not None and not _PRODUCT.fullmatch(word)
