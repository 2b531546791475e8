"""Whether a file of code defines or uses a name, by the shape of the few lines that have it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository
from contextcap.repo.code import as_utf_8

# In these patterns, § stands for the name.
_IN_COMMENT = lazy_pattern(r"\s*(?://|/?\*|#+\s|-- |<!--)|[^§\"'`]*\s(?://|#) [^§]*§")
# After a keyword; a method with its body; one with typed parameters; a property; and a typed field.
_DEFINITION = lazy_pattern(
    r"""(?!\s*(?:import|return|new|await|if|else|while|for|switch|match|impl|throw)\b)
    (?: [^§"'=]*\b(?:class|def|define|enum|fn|fun|func|function|interface|module|struct|trait|type)
        [ *]+(?:self\.|\([^)]*\)[ ])?§(?!\s*[,}])
      | \s*(?:[\w<>\[\],?*&]+[ ]+)*\*?§(?:<.*>)?\([^()]*\)(?::[^=]+|[ ]throws[ ].*)?[ ]*\{\}?$
      | \s*(?:[\w<>\[\],?*&]+[ ]+)+\*?§\([\w<>\[\].*& ]+[ ]\*?\w+(?:,[^()]*)?\)$
      | \s*(?:(?:private|public|internal|protected|static)[ ])+(?:var|let|val)[ ]§
      | \s*(?:pub[ ])?§\??:[ ](?:[A-Z]\w+[<\[;]|(?i:str|string|int|number|bool|boolean|[ui]\d+)\b)
    )""",
    re.VERBOSE,
)
_ASSIGNMENT = lazy_pattern(r"\s*(?:\w+ +)*§(?::[^=]+| [\w.\[\]*]+)? +=(?![=>])")
# A flag, a setting, a variable of the environment and a tool get their name from a string that is
# assigned, looked up or leads a call. One in a list is an argument for some other program.
_STRING = lazy_pattern(
    r"""(?: (?<!push)(?<!append)(?<!\.arg)\(\s*(?:(?:[&\w.]+|["']-\w["']),[ ])*
      | [=:][ ]? | \w\[ | case[ ] )
    ["'](?:-\w,[ ])?(?:--|(?:\w+\.)+)?§(?:["',]|[ ][<\[]) | \benv\.§""",
    re.VERBOSE,
)
_DATA = lazy_pattern(
    r"\.md\.|\.(?:json[c5]?|ya?ml|toml|lock|sum|xml|html?|svg|csv|snap|map|sql|log)$"
)
_TEST = lazy_pattern(r"(?:^|[/._])(?:tests?|spec)[/._]")
_IN_WORD = lazy_pattern(r"\w")
_REST = lazy_pattern(r"(?P<line>.*)(?P<next>\n\s*\S.*|)")
_LONGEST_LINE = 500


def is_used(name: str, data: bytes | None) -> bool:
    """Whether the name stands anywhere but in a comment."""
    return next(_lines_with(name, data), None) is not None


def defines(name: str, path: str, files: Repository, *, by_string: bool = True) -> bool:
    data = None if _DATA.search(path) else files.fresh().read_if_present(path)
    if not data or data.startswith(b"{"):
        return False
    # A test only repeats a string, and a word such as "GitHub" is text for people.
    by_string = by_string and not _TEST.search(path) and not (name[0].isupper() and name.isalnum())
    for line, _ in _lines_with(name, data):
        if _is_definition(name, line) or (by_string and _STRING.search(line[:_LONGEST_LINE])):
            return True
    return False


def has_own_definition(sample: str, name: str, files: bytes) -> bool:
    """Whether sample code defines the name for itself, and does not quote these files."""
    code = "".join(_text(files).split())
    for line, _ in _lines_with(name, sample.encode()):
        if _is_definition(name, line) and "".join(line.replace("§", name).split()) not in code:
            return True
    return False


def renamed_to(name: str, old: bytes | None, new: bytes | None) -> str | None:
    """The new name under which a definition has the same signature and the same next line."""
    lines = _lines_with(name, old)
    opening = next((line + rest for line, rest in lines if _is_definition(name, line)), None)
    if opening is None:
        return None
    first, *others = [re.escape(piece) for piece in re.split(rf"§|\b{name}\b", opening)]
    pattern = rf"(?m)^{first}(?P<name>\w+)" + "(?P=name)".join(others) + "$"
    found = {match["name"] for match in re.finditer(pattern, _text(new))}
    fresh = [one for one in found if not re.search(rf"\b{one}\b", _text(old))]
    return fresh[0] if len(fresh) == 1 else None


def _lines_with(name: str, data: bytes | None) -> Iterator[tuple[str, str]]:
    """Each line of code that has the name, with § for it, and the next line that is not blank."""
    text = _text(data)
    for spelling in dict.fromkeys((name.replace("-", "_"), name.replace("_", "-"))):
        at = text.find(spelling)
        while at >= 0:
            end = at + len(spelling)
            if not _IN_WORD.search(text[at - 1 : at] + text[end : end + 1]):
                rest = _REST.match(text, end)
                assert rest
                start = text.rfind("\n", 0, at) + 1
                line = f"{text[start:at]}§{rest['line']}"
                if text.endswith("(\n", 0, start) and line.lstrip()[0] in "\"'":
                    line = f"({line}"  # A formatter put the call's first argument on its own line.
                if len(line) > _LONGEST_LINE or not _IN_COMMENT.match(line):
                    yield line, rest["next"]
                end = rest.end("line")
            at = text.find(spelling, end)


@lru_cache(maxsize=2)
def _text(data: bytes | None) -> str:
    return as_utf_8(data or b"").decode(errors="replace").replace("\r\n", "\n")


def _is_definition(name: str, line: str) -> bool:
    if len(line) > _LONGEST_LINE:
        return False
    is_alias = f".{name}" in line  # As in `const Format = Intl.Format`.
    is_constant = (name[0].isupper() or not line[0].isspace()) and not is_alias
    return bool(_DEFINITION.match(line) or (is_constant and _ASSIGNMENT.match(line)))
