"""Flags that several commands share."""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Iterator

from contextcap.cache.files import CacheFiles
from contextcap.errors import UsageError
from contextcap.repository import Location, Repository, locate
from contextcap.repository.git import MAX_FILE_BYTES, TOO_LARGE

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.survey import Survey


def comma_separated(value: str) -> list[str]:
    names = [name.strip() for name in value.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("expected a name")
    return names


def add_directory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        metavar="DIR",
        help="report only on what lies under DIR or loads there (default: the whole repository)",
    )


def add_survey_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        action="extend",
        type=comma_separated,
        default=[],
        metavar="NAME",
        help="claude, codex, gemini, cursor or copilot; repeatable (default: those in use)",
    )
    parser.add_argument(
        "--tokenizer", metavar="NAME", help="cl100k_base (default), o200k_base, chars or claude"
    )
    parser.add_argument(
        "--config", metavar="FILE", help="use this config in place of the repository's"
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def locate_directory(directory: str | None) -> Location:
    """Without DIR the whole repository is meant, wherever in it the command runs."""
    location = locate(directory)
    if directory is None:
        location.scope = "."
    return location


def chosen_config(args: argparse.Namespace, location: Location) -> tuple[str, bytes] | None:
    """The name and content of --config."""
    if args.config is None:
        return None
    if not os.path.isfile(args.config):
        problem = "is not a regular file" if os.path.exists(args.config) else "does not exist"
        raise UsageError(f"the config {args.config} {problem}")
    try:
        with open(args.config, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the config {args.config}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"the config {args.config} {TOO_LARGE}")
    path, root = os.path.realpath(args.config), os.path.join(location.root, "")
    return path.removeprefix(root).replace(os.sep, "/") if path.startswith(
        root
    ) else args.config, data


@contextlib.contextmanager
def surveyed(
    args: argparse.Namespace, location: Location, repository: Repository | None = None
) -> Iterator[Survey]:
    """The survey that the flags of `add_survey_flags` ask for, by default of the work tree."""
    from contextcap.cache.facts import FactCache
    from contextcap.gate import open_survey

    cache = FactCache(None if args.no_cache else CacheFiles(location))
    yield open_survey(
        repository or location.work_tree(),
        cache,
        config_file=chosen_config(args, location),
        tokenizer=args.tokenizer,
        agents=args.agent,
    )
    cache.save()
