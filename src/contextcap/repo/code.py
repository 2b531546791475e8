"""The words in a repository's code. A cached run imports this, so it stays light."""

_MAX_BYTES = 1024 * 1024
# A name in one of these is talked about, and not used.
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt", ".jsonl", "rules")
_HYPHEN = ord("-")
_OURS = ".contextcap"
_IN_WORDS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_OTHERS_TO_SPACES = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))


def may_be_code(path: str) -> bool:
    return not path.lower().endswith(_PROSE) and not path.startswith(_OURS)


def names_in(data: bytes | None, names: set[bytes]) -> set[bytes]:
    """Those that stand in a file as whole words. The time does not depend on their number.

    `dry_run` also stands in `--dry-run`. A binary file has none, and neither has one too large to
    be written by hand.
    """
    if not data or len(data) > _MAX_BYTES:
        return set()
    data = as_utf_8(data)
    if b"\0" in data:
        return set()
    words = set(data.translate(_OTHERS_TO_SPACES).split())
    hyphenated = b" ".join([word for word in words if _HYPHEN in word])
    words.update(hyphenated.replace(b"-", b" ").split())
    words.update(hyphenated.replace(b"--", b" ").replace(b"-", b"_").split())
    return names & words


def as_utf_8(data: bytes) -> bytes:
    """Windows editors save some source files as UTF-16."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(b"\xef\xbb\xbf")
