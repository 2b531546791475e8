"""Turns the Action's inputs into the arguments of `check`."""

import argparse
import os
import shlex
import tempfile
from typing import NamedTuple, NoReturn

from contextcap.action.runner import flag_input, text_input
from contextcap.cli import check
from contextcap.errors import UsageError

_REPORT_NAMES = {"sarif": "contextcap.sarif", "junit": "contextcap.xml", "json": "contextcap.json"}


class Inputs(NamedTuple):
    directory: str
    arguments: argparse.Namespace
    reports: dict[str, str]
    """Each report's path by its format, from `directory`."""
    wants_comment: bool
    token: str
    identity: str
    """Tells this use of the Action from others in the same repository."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"in the input `args`: {message}")


def read_inputs() -> Inputs:
    directory = text_input("working-directory") or "."
    if not os.path.isdir(directory):
        raise UsageError(f"the working-directory {directory} is not a directory")
    flag_input("upload-sarif")  # action.yml acts on it, and would take a misspelling for false.
    try:
        extra = shlex.split(text_input("args"))
    except ValueError as error:
        raise UsageError(f"in the input `args`: {str(error).lower()}") from error
    named = [f"--{name}={value}" for name in ("config", "base") if (value := text_input(name))]
    parser = _Parser(add_help=False)
    check.add_arguments(parser)
    arguments = parser.parse_args([*named, *["--strict"] * flag_input("strict"), *extra])
    if arguments.format not in (None, "github"):
        parser.error(f"the Action prints annotations; use `--output {arguments.format}=FILE`")
    # By default reports go outside the checkout, where no later step can commit them.
    folder = tempfile.mkdtemp(prefix="contextcap-reports-", dir=os.environ.get("RUNNER_TEMP"))
    reports = {
        format_name: text_input(f"{format_name}-file") or os.path.join(folder, name)
        for format_name, name in _REPORT_NAMES.items()
    }
    identity = shlex.join([os.path.normpath(directory), text_input("config"), *extra])
    return Inputs(
        directory, arguments, reports, flag_input("comment"), text_input("token"), identity
    )
