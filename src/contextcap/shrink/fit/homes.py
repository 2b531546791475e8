"""Where a section goes: to the place where the repository already keeps such text."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.import_paths import is_document
from contextcap.agents.skills import SKILL_FILE
from contextcap.repo import paths
from contextcap.shrink.file_names import Names, slug
from contextcap.shrink.fit.need import Needs
from contextcap.shrink.fit.sections import Section
from contextcap.shrink.fit.sources import Source, Sources, is_main_file, stem
from contextcap.shrink.pointers import Pointer, topic

Kind = Literal["duplicate", "scope", "import", "rule", "skill", "extract"]
LOADED_HOMES: frozenset[Kind] = frozenset({"rule", "skill"})
"""Those that agents load by themselves, and that rules therefore check."""

_AGENTS_FOLDERS = ("docs/agents", ".agents/docs", ".claude/docs", "agent-docs", "agent_docs")
_NEW_FOLDERS = ("agent-docs", "agent_docs", "docs/agent-docs")
_FOR_DEVELOPERS = re.compile(
    r"(?i)(?:docs?/)?[^/]*(?<![a-z])(?:agents?|dev(?:elop\w*)?|contribut\w+)(?![a-z])[^/]*"
)
# A folder with one of these is the source of a site, which would publish a new page or reject it.
_PART_OF_A_SITE = re.compile(
    r"(?i)(?:index|summary|docs|mint)\..*|[._].*|.*\.(?:[cm]?[jt]s|py|toml|html|mdx)"
)
# In a skill, Claude Code runs !`command` and substitutes for the others.
_ACTIVE_IN_SKILLS = ("!`", "```!", "$ARGUMENTS", "$0", "$1", "$2")
_MAX_DESCRIPTION_CHARACTERS = 400
_OTHER_SCRIPTS_SHARE = 0.1


class Home(NamedTuple):
    """The file that a section would move to."""

    kind: Kind
    path: str
    """A document's name may still gain a number, if another section gets it first."""
    header: tuple[str, ...] = ()
    """The frontmatter of a rule or a skill."""


class Homes:
    """Finds new files: never over an existing one, and never where Git would ignore them."""

    def __init__(self, sources: Sources, detail_folder: str | None) -> None:
        self._survey = sources.survey
        self._repository = sources.survey.repository
        self._is_private = sources.is_private
        self._detail_folder = detail_folder
        self._usable_folders: dict[str, str | None] = {}
        self._folders: dict[str, str | None] = {}
        self._listings: dict[str, set[str]] = {}
        self._skill_names: set[str] = set()
        for agent in self._survey.agents:
            self._skill_names.update(item.name for item in agent.every_item)

    def best(
        self, needs: Needs, section: Section, pointer: Pointer, ruled_out: Collection[Kind]
    ) -> Home | None:
        homes = self._in_order(needs, section, pointer)
        return next((home for home in homes if home and home.kind not in ruled_out), None)

    def _in_order(self, needs: Needs, section: Section, pointer: Pointer) -> Iterator[Home | None]:
        source = needs.source
        subject_folder = needs.places.folder_of(section.lines)
        name = self._name(needs, section, subject_folder)
        # A rule or a skill serves one agent's folder. Text that several read needs a document.
        if len(owners := self._owners(source)) == 1 and source.path not in self._survey.skills:
            yield self._rule(owners[0], section, name, subject_folder)
            yield self._skill(owners[0], source, section, name, pointer)
        if folder := self.detail_folder(needs):
            yield Home("extract", self.document(folder, name))

    def _rule(self, agent: Agent, section: Section, name: str, folder: str | None) -> Home | None:
        """Only where the heading gives the scope: text about a module may bind its callers."""
        if not (agent.rule_format and folder and f"{folder}/" in section.title):
            return None
        path = agent.rule_format.path.format(name)
        if not self._is_in_use(paths.parent(path)) or self._is_taken(path):
            return None
        frontmatter = agent.rule_format.frontmatter.format(f"{folder}/**")
        return Home("rule", path, ("---", *frontmatter.split("\n"), "---", ""))

    def _skill(
        self, agent: Agent, source: Source, section: Section, name: str, pointer: Pointer
    ) -> Home | None:
        home = paths.home(source.path) if agent.finds_nested_skills else paths.ROOT
        folder = agent.skill_folder and paths.join(home, agent.skill_folder)
        if not (folder and self._is_in_use(folder) and self._is_procedure(source, section)):
            return None
        # Several loaders accept only ASCII names.
        if not name.isascii() or name in self._skill_names:
            return None
        description = pointer.as_description()
        if len(description) > _MAX_DESCRIPTION_CHARACTERS or "---" in description:
            return None
        if self._is_taken(paths.join(folder, name)):
            return None
        quoted = json.dumps(description, ensure_ascii=False)
        header = ("---", f"name: {name}", f"description: {quoted}", "---", "")
        return Home("skill", paths.join(folder, f"{name}/{SKILL_FILE}"), header)

    def _is_procedure(self, source: Source, section: Section) -> bool:
        if section.size.tokens < self._survey.config.min_procedure_tokens:
            return False
        within = [one for one in source.document.procedures if one.first_line in section.lines]
        if len(within) != 1:
            return False
        text = source.text(section.lines)
        steps = source.document.excerpt(within[0].first_line, within[0].last_line)
        is_active = any(active in text for active in _ACTIVE_IN_SKILLS)
        return 2 * len(steps) >= len(text) and not is_active

    def _owners(self, source: Source) -> list[Agent]:
        """The agents that read it, without those that only fall back on another agent's files."""
        readers = [self._survey.agent(name) for name in source.items]
        if len(readers) == 1:
            return readers
        home = paths.home(source.path)
        owners = []
        for agent in readers:
            signs = filter(None, (agent.main_file, *agent.settings_folders))
            if any(self._repository.exists(paths.join(home, sign)) for sign in signs):
                owners.append(agent)
        return owners

    def detail_folder(self, needs: Needs) -> str | None:
        path = needs.source.path
        if path not in self._folders:
            usable = map(self._usable, self._detail_folders(needs))
            self._folders[path] = next(filter(None, usable), None)
        return self._folders[path]

    def _detail_folders(self, needs: Needs) -> Iterator[str]:
        """The best first."""
        path = needs.source.path
        home = paths.home(path)
        if self._detail_folder:
            yield self._detail_folder
            return
        if paths.basename(path) == SKILL_FILE:
            yield paths.join(paths.parent(path), "references")
            return
        known = [paths.join(home, one) for one in _AGENTS_FOLDERS]
        yield from filter(self._is_for_instructions, filter(self._is_in_use, known))
        # A name of the house's own counts if the file points to several documents there.
        named = Counter(map(paths.parent, sorted({path for _, path in needs.places.documents})))
        for folder, count in named.most_common():
            is_for_developers = _FOR_DEVELOPERS.fullmatch(paths.relative(folder, home))
            if count > 1 and is_for_developers and self._takes_any_document(folder):
                above = paths.parent(folder)
                if above == home or not self._is_a_site(above):
                    yield folder
        docs = paths.join(home, "docs")
        new = [paths.join(home, one) for one in _NEW_FOLDERS]
        # A folder with no docs/ of its own does as the root does.
        has_twin = self._repository.exists(paths.join(docs, "agent"))
        if self._takes_any_document(docs if self._repository.exists(docs) else "docs"):
            new = [paths.join(docs, "agent" if has_twin else "agents"), *new]
        elif paths.basename(path) == "CLAUDE.md" and self._is_in_use(paths.join(home, ".claude")):
            new = [paths.join(home, ".claude/docs"), *new]
        yield from filter(self._is_for_instructions, new)

    def _is_for_instructions(self, folder: str) -> bool:
        """A name is not enough: `docs/agents/` may hold guides for the users of a product.

        So it must be new, lie in an agent's own folder, or hold what the instructions point to.
        """
        if paths.basename(paths.parent(folder)) in (".agents", ".claude"):
            return True
        texts = [file.document.text for file in self._survey.files.values()]
        own_name = paths.basename(folder)
        names = [f"{own_name}/{paths.basename(path)}" for path in self._documents_in(folder)]
        return 2 * sum(any(name in text for text in texts) for name in names) >= len(names)

    def _takes_any_document(self, folder: str) -> bool:
        """Not so a site, a numbered series, or a folder that agents load from."""
        documents = [path for path in self._documents_in(folder) if not is_main_file(path)]
        if self._is_a_site(folder) or not (documents and self._is_in_use(folder)):
            return False
        for path in documents:
            document = self._survey.library.find(path)
            file = self._survey.files.get(path)
            kinds = {item.kind for item in file.items.values()} if file else set()
            if kinds - {"import", "linked"} or (document and document.frontmatter.length):
                return False
        return sum(stem(path)[:1].isdigit() for path in documents) < 2

    def _is_a_site(self, folder: str) -> bool:
        names = map(paths.basename, self._repository.children(folder))
        return any(map(_PART_OF_A_SITE.fullmatch, names))

    def _documents_in(self, folder: str) -> list[str]:
        return list(filter(is_document, self._repository.children(folder)))

    def document(self, folder: str, name: str) -> str:
        """A path in the style of its neighbours: `API_NOTES.md` beside `ARCHITECTURE.md`."""
        others = [stem(path) for path in self._documents_in(folder) if stem(path) != "README"]
        if len(others) > 1 and all(map(str.isupper, others)):
            name = name.upper()
        if sum("_" in other for other in others) > sum("-" in other for other in others):
            name = name.replace("-", "_")
        return paths.join(folder, f"{name}.md")

    def shared(self, source: Source, home: Home) -> Home:
        """The document for several small sections, beside the one that the first would get."""
        name = _in_file(source, "reference")
        return home._replace(path=self.document(paths.parent(home.path), name))

    def assign(self, homes: Sequence[Home]) -> list[str]:
        """A path of its own for each."""
        names = Names(is_taken=self._is_unavailable)
        return [
            home.path if home.header else names.unique(home.path.removesuffix(".md"), ".md")
            for home in homes
        ]

    def _name(self, needs: Needs, section: Section, folder: str | None) -> str:
        """After its title, and the one above it where that alone would not tell what it holds."""
        name = self._words(section.title, folder)
        if needs.is_vague(section):
            name = slug(f"{self._words(section.outer_titles[-1])} {name}")
        return _in_file(needs.source, name)

    def _words(self, title: str, folder: str | None = None) -> str:
        """Among ASCII names, a title in another script gives its Latin words or its folder."""
        name = slug(topic(title))
        if name.isascii() or self._has_other_scripts:
            return name
        unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        if len(unaccented) >= len(name) - 1:
            return slug(unaccented)
        latin = " ".join(re.findall(r"[A-Za-z][A-Za-z0-9]+", title))
        return slug(latin or paths.basename(folder or "") or name)

    @cached_property
    def _has_other_scripts(self) -> bool:
        documents = list(filter(is_document, self._repository.every_path()))
        return sum(not path.isascii() for path in documents) > _OTHER_SCRIPTS_SHARE * len(documents)

    def has_namesake(self, home: Home) -> bool:
        """Whether a document has that name already. It may well say the same, or the opposite."""
        return home.kind == "extract" and slug(stem(home.path)) in self._document_names

    @cached_property
    def _document_names(self) -> set[str]:
        return {slug(stem(path)) for path in self._repository.every_path() if is_document(path)}

    def room(self, path: str) -> int:
        """The tokens that a new file may have, less a few for its title and its links."""
        return int(0.95 * self._survey.config.for_path(path).on_demand.warn)

    def _is_unavailable(self, path: str) -> bool:
        """Git may ignore a name such as notes.md. Numbered names pass, so that a search ends."""
        is_numbered = path.removesuffix(".md")[-1].isdigit()
        return self._is_taken(path) or (not is_numbered and self._is_private(path))

    def _is_in_use(self, folder: str) -> bool:
        return bool(self._repository.children(folder)) and self._usable(folder) == folder

    def _usable(self, folder: str) -> str | None:
        """Its real path, or None if Git would not commit a new file there."""
        if folder not in self._usable_folders:
            self._usable_folders[folder] = self._real_path(folder)
        return self._usable_folders[folder]

    def _real_path(self, folder: str) -> str | None:
        repository = self._repository
        for step in paths.lineage(folder)[1:]:
            is_absent = not repository.exists(step) and not repository.is_ignored(step)
            if not is_absent and not repository.is_folder(step):
                return None
        real = repository.resolve(folder).path
        return None if self._is_private(paths.join(real, "new/section.md")) else real

    def _is_taken(self, path: str) -> bool:
        folder = paths.parent(path)
        if folder not in self._listings:
            self._listings[folder] = {name.casefold() for name in self._repository.children(folder)}
        is_listed = path.casefold() in self._listings[folder]
        return is_listed or self._repository.is_unlisted_on_disk(path)


def _in_file(source: Source, name: str) -> str:
    """The details of `testing.md` say that they are about testing."""
    own = slug(stem(source.path))
    if is_main_file(source.path) or own.startswith("skill") or own in name:
        return name
    return slug(f"{own} {name}")
