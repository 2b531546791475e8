"""A line on standard error that counts up while a person waits."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_SECONDS_BETWEEN_UPDATES = 0.1


@contextlib.contextmanager
def progress_line(noun: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes how many are done, and of how many. The line is then erased."""
    is_watched = sys.stderr is not None and sys.stderr.isatty()
    shown = ""
    next_update = 0.0

    def update(done: int, total: int) -> None:
        nonlocal shown, next_update
        if is_watched and time.monotonic() >= next_update:
            next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            shown = f"{done:,} of {total:,} {noun}"
            _write(f"\r{shown}")

    try:
        yield update
    finally:
        if shown:
            _write(f"\r{' ' * len(shown)}\r")


def _write(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()
