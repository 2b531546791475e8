"""Where new files go: never over an existing one, and never where Git would ignore them."""

from contextcap.agents import Item
from contextcap.agents.registry import AGENTS
from contextcap.agents.skills import SKILL_FILE
from contextcap.repository import paths
from contextcap.shrink.file_names import Names, slug
from contextcap.shrink.fit.model import Move
from contextcap.shrink.fit.protection import stem
from contextcap.shrink.fit.source import Source, Sources

MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_GENERIC_TITLES = ("procedure", "process", "steps", "workflow", "instructions")
_DETAIL_FOLDERS = ("agent-docs", "agent_docs", "docs/agent-docs")


class Places:
    def __init__(self, sources: Sources, agents: list[str], detail_folder: str | None) -> None:
        self._sources = sources
        self._repository = sources.survey.repository
        self._agents = agents
        self._detail_folder = detail_folder
        self._folders: dict[tuple[str, str], str | None] = {}
        self._listings: dict[str, set[str]] = {}
        items = (item for agent in sources.survey.agents for item in agent.every_item)
        self._skill_names = {item.name for item in items}

    def folder_for(self, source: Source, kind: str) -> str | None:
        if (source.path, kind) not in self._folders:
            self._folders[source.path, kind] = self._choose_folder(source, kind)
        return self._folders[source.path, kind]

    def _choose_folder(self, source: Source, kind: str) -> str | None:
        if kind == "skill":
            readers = [agent for agent in self._agents if agent in source.items]
            folders = [_skill_folder(agent, source.items[agent]) for agent in readers]
            return self._best([folder for folder in folders if folder])
        name = paths.basename(source.path)
        if name == SKILL_FILE and self._detail_folder is None:
            return self._best([paths.join(paths.parent(source.path), "references")])
        usual = [paths.join(paths.home(source.path), folder) for folder in _DETAIL_FOLDERS]
        folder = self._best([self._detail_folder] if self._detail_folder else usual)
        if folder is None or name in MAIN_FILES:
            return folder
        return self._usable(paths.join(folder, slug(stem(source.path))))

    def _best(self, folders: list[str]) -> str | None:
        """The real path of the first that can be used, preferring one that exists."""
        ranked = sorted(folders, key=lambda folder: not self._repository.is_folder(folder))
        return next(filter(None, map(self._usable, ranked)), None)

    def _usable(self, folder: str) -> str | None:
        repository = self._repository
        for step in paths.lineage(folder)[1:]:
            is_absent = not repository.exists(step) and not repository.is_ignored(step)
            if not is_absent and not repository.is_folder(step):
                return None
        real = repository.resolve(folder).path
        return None if repository.is_ignored(paths.join(real, "new/section.md")) else real

    def provisional(self, source: Source, kind: str, title: str) -> str | None:
        """The path for a move, unless another takes it first."""
        if (folder := self.folder_for(source, kind)) is None:
            return None
        if kind == "skill":
            return paths.join(folder, f"{_skill_name(title, source)}/{SKILL_FILE}")
        path = paths.join(folder, f"{slug(title, 'details')}.md")
        return paths.join(folder, "details.md") if self._repository.is_ignored(path) else path

    def assign(self, moves: list[Move]) -> list[str]:
        """A new path for each move."""
        files, skills = Names(is_taken=self._is_taken), Names(is_taken=self._is_skill_taken)
        assigned = []
        for move in moves:
            path = self.provisional(self._sources[move.path], move.kind, move.title)
            assert path, "a move is only proposed where it has a place"
            if move.kind == "skill":
                assigned.append(paths.join(skills.unique(paths.parent(path)), SKILL_FILE))
            else:
                assigned.append(files.unique(path.removesuffix(".md"), ".md"))
        return assigned

    def _is_skill_taken(self, folder: str) -> bool:
        return paths.basename(folder) in self._skill_names or self._is_taken(folder)

    def _is_taken(self, path: str) -> bool:
        folder = paths.parent(path)
        if folder not in self._listings:
            self._listings[folder] = {name.casefold() for name in self._repository.children(folder)}
        is_listed = path.casefold() in self._listings[folder]
        return is_listed or self._repository.is_unlisted_on_disk(path)


def _skill_folder(name: str, item: Item) -> str | None:
    agent = AGENTS[name]
    if agent.skill_folder is None or not agent.finds_nested_skills:
        return agent.skill_folder
    owner = item.chain[0] if item.chain else item.found_at
    return paths.join(paths.home(owner), agent.skill_folder)


def _skill_name(title: str, source: Source) -> str:
    """Several loaders accept only ASCII."""
    name = slug(title.encode("ascii", "replace").decode().lstrip("0123456789.) "), "")
    if title.isascii() and name.strip("-") and name not in _GENERIC_TITLES:
        return name if not name.endswith("-") else f"{name}steps"
    file = stem(source.path)
    return slug(f"{file if file.isascii() and f'{file}.md' not in MAIN_FILES else name} steps")
