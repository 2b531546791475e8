"""The directory that a run was asked about, and what loads in or below it."""

from functools import cached_property

from contextcap.agents.model import Load
from contextcap.repository import paths
from contextcap.survey.survey import Survey


class Scope:
    def __init__(self, survey: Survey, directory: str) -> None:
        self.survey = survey
        self.directory = directory
        self.lineage = paths.lineage(directory)
        self.loads = self._loads()
        """Each agent's load when launched in the directory, and those below it."""

    def _loads(self) -> list[Load]:
        if self.is_everything:
            return self.survey.loads
        loads = []
        for agent in self.survey.agents:
            within = [load for load in agent.loads if self.holds(load.directory)]
            if not within or within[0].directory != self.directory:
                loads.append(agent.load(self.directory))
            loads += within
        return loads

    @property
    def is_everything(self) -> bool:
        return self.directory == paths.ROOT

    def holds(self, path: str) -> bool:
        return paths.is_within(path, self.directory)

    @cached_property
    def loaded_paths(self) -> set[str]:
        return {item.path for load in self.loads for item in load.items}

    @cached_property
    def startup_paths(self) -> set[str]:
        return {item.path for load in self.loads for item in load.startup}

    def heirs(self, directory: str, path: str, agents: tuple[str, ...]) -> list[Load]:
        """These agents' loads here that take a file over from a launch directory above."""
        if directory not in self.lineage:
            return []
        heirs = []
        for load in self.loads:
            is_launched_here = load.directory == self.directory and load.agent in agents
            if is_launched_here and any(item.path == path for item in load.startup):
                heirs.append(load)
        return heirs
