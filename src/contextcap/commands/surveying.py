"""Opens the survey that most commands start from."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from contextcap.errors import UnreadableFile, UsageError
from contextcap.gate.options import Options
from contextcap.repo import Location, Repository, locate, paths
from contextcap.repo.cache import CacheFiles
from contextcap.repo.files import read_bounded

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.agents.survey import Survey


def locate_directory(directory: str | None) -> Location:
    """Without a directory the whole repository is meant, wherever in it the command runs."""
    location = locate(directory)
    if directory is None:
        location.scope = paths.ROOT
    return location


def read_chosen_config(location: Location, config: str | None) -> tuple[str, bytes] | None:
    """The name and content of --config. One inside the repository is named from its root."""
    if config is None:
        return None
    try:
        data = read_bounded(config)
    except UnreadableFile as error:
        raise UsageError(f"the config {config} {error}") from None
    return location.path_of(os.path.realpath(config)) or config, data


@contextlib.contextmanager
def surveyed(
    location: Location, options: Options, repository: Repository | None = None
) -> Iterator[Survey]:
    """A survey, by default of the work tree. What the block learns is cached as it ends."""
    from contextcap.gate.parsing_ahead import ParsingAhead
    from contextcap.gate.surveys import open_survey
    from contextcap.repo.facts import FactCache

    cache = FactCache(None if options.no_cache else CacheFiles(location))
    with contextlib.closing(ParsingAhead(cache)) as ahead:
        survey = open_survey(
            repository or location.work_tree(),
            cache,
            config_file=read_chosen_config(location, options.config),
            tokenizer=options.tokenizer,
            agents=options.agent,
            on_open=ahead.add,
        )
        ahead.add_context(survey.documents.values())
        yield survey
    cache.save()
