"""Claude Code's instruction files, rules and output style, with all that they import."""

from collections.abc import Iterator

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.claude.header import header
from contextcap.agents.claude.references import ClaudeReferenceReader
from contextcap.agents.claude.rules import rules_in, scope_of
from contextcap.agents.claude.settings import Settings, is_excluded
from contextcap.agents.imports import Importer
from contextcap.agents.model import STARTUP, Item, distinct
from contextcap.repository import paths

_POINTER_TOKENS = 100
"""A CLAUDE.md up to this size has no room for instructions of its own."""


class ClaudeInstructions:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._importer = Importer(agent.finder, ClaudeReferenceReader(agent.finder), agent.price)

    def items_in(self, directory: str, names: list[str], settings: Settings) -> list[Item]:
        agent = self._agent
        at_startup, scoped_rules = [], []
        for item in distinct([*agent.instructions(directory, *names), *rules_in(agent, directory)]):
            if is_excluded(settings, item.path, item.found_at):
                continue
            if item.when == STARTUP:
                at_startup.append(item)
            else:
                scoped_rules.append(item)

        rules = {item.path for item in (*at_startup, *scoped_rules) if item.kind == "rule"}
        hops = agent.limit("import_hops")
        items = []
        for item in self._importer.expand(at_startup, directory, hops):
            is_below_rule = bool(item.chain) and item.chain[0] in rules
            items.append(self._by_own_scope(item, directory) if is_below_rule else item)
        for rule in scoped_rules:
            _, *imported = self._importer.expand([rule], directory, hops)
            items += [rule, *(self._by_own_scope(item, directory) for item in imported)]
            self._note_imports(rule)
        self._note_pointer(directory, items)
        return items

    def _by_own_scope(self, imported: Item, directory: str) -> Item:
        """What a rule imports is a rule too: it waits for its own `paths:`, not its importer's."""
        patterns = scope_of(self._agent.finder, self._agent.library.open(imported.path))
        item = imported._replace(when=STARTUP, trigger="", scope=None, globs=())
        return rule_files.scoped([item], directory, patterns)[0]

    def _note_imports(self, scoped_rule: Item) -> None:
        for reference in self._importer.working_references(scoped_rule):
            if not scope_of(self._agent.finder, self._agent.library.open(reference.target)):
                self._agent.notes.scoped_imports[reference] = None

    def _note_pointer(self, directory: str, items: list[Item]) -> None:
        """A CLAUDE.md that only names AGENTS.md keeps it from loading."""
        library = self._agent.library
        path = paths.join(directory, "AGENTS.md")
        files = [item for item in items if item.kind == "instructions"]
        if not files or sum(item.tokens for item in files) > _POINTER_TOKENS:
            return
        named = library.find(path)
        if named is None or self._agent.config.is_excluded(path):
            return
        if any(item.path == named.path for item in items):
            return
        for item in files:
            text = library.open(item.path).body_without_comments
            # With an `@`, the import rules say why it fails.
            if "AGENTS.md" in text and "@" not in text and text != named.body_without_comments:
                cause = f"{item.found_at} names it, but does not import it"
                spelling = paths.relative(path, paths.parent(item.path))
                advice = f"Write `@{spelling}` in {item.found_at}, outside backticks."
                self._agent.finder.shadow(path, cause, advice)

    def output_style(self, directory: str, settings: Settings) -> Iterator[Item]:
        chosen = settings.get("outputStyle")
        if not chosen:
            return
        folder = paths.join(directory, ".claude/output-styles")
        for found_at, document in self._agent.finder.documents_under(folder, ".md"):
            name = header(document).text("name") or paths.basename(found_at).removesuffix(".md")
            if name == chosen:
                yield self._agent.item(found_at, document, "instructions")._replace(name=name)


def without_outside_imports(items: list[Item], launch: str) -> list[Item]:
    """An import or a linked rule from outside the launch directory waits for the user's consent."""
    if launch == paths.ROOT:
        return items
    kept = []
    left_out = set()
    for item in items:
        is_fetched = item.kind == "import" or (item.kind == "rule" and item.link)
        if (is_fetched and not paths.is_within(item.path, launch)) or item.via in left_out:
            left_out.add(item.path)
        else:
            left_out.discard(item.path)
            kept.append(item)
    return kept
