"""Failures that end a command with a message instead of a traceback."""


class ContextcapError(Exception):
    """The message names the cause and, where there is one, the way out."""

    exit_code = 3


class UsageError(ContextcapError):
    """Bad flags, or a bad config, baseline or snapshot."""

    exit_code = 2


class RunError(ContextcapError):
    """The command could not finish: I/O, Git or a crashed rule."""


class UnreadableFile(RunError):
    """A file's bytes cannot be had. The message completes "<path> ..."."""
