"""Claude Code's instruction files, rules and output style, with all that they import."""

import json
import posixpath
import re
from collections.abc import Iterator

from contextcap.agents import import_paths, rule_files
from contextcap.agents.base import Agent
from contextcap.agents.claude.frontmatter import frontmatter_of, reread
from contextcap.agents.claude.settings import Settings, is_excluded
from contextcap.agents.fields import late_header, meant_key, respelled
from contextcap.agents.finder import FileFinder
from contextcap.agents.imports import Importer, ReferenceReader, Verdict, cached_mentions
from contextcap.agents.model import STARTUP, Item, distinct
from contextcap.agents.notes import Problem, Reference
from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit, edited
from contextcap.documents.markdown.frontmatter import parse_frontmatter
from contextcap.documents.markdown.mentions import Mention, mentions_in_list_items
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths

_FOREIGN_SCOPE_FIELDS = ("globs", "applyTo")
_UNQUOTED_LIST_ITEM = lazy_pattern(r"^[ \t]*- +([*{!][^\s\"']*)[ \t]*$", re.MULTILINE)

_CLOSING_PUNCTUATION = ".,:;?!)]}"
_PATH_START = lazy_pattern(r"[A-Za-z0-9._/~-]")
_EXTENSIONS = """
adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts cxx
dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs
htm html hxx ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md mjs ml
mli mts org patch php pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala scss
sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml zsh
"""
_IMPORTED_EXTENSIONS = frozenset(f".{extension}" for extension in _EXTENSIONS.split())


class ClaudeInstructions:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._importer = Importer(agent, ClaudeReferenceReader(agent.finder))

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

    def output_style(self, directory: str, settings: Settings) -> Iterator[Item]:
        chosen = settings.get("outputStyle")
        if not chosen:
            return
        folder = paths.join(directory, ".claude/output-styles")
        for found_at, document in self._agent.finder.documents_under(folder, ".md"):
            stem = paths.basename(found_at).removesuffix(".md")
            name = frontmatter_of(document).text("name") or stem
            if name == chosen:
                yield self._agent.item(found_at, document, "instructions", name)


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


def rules_in(agent: Agent, directory: str) -> Iterator[Item]:
    folder = paths.join(directory, ".claude/rules")
    for found_at, document in agent.finder.documents_under(folder, ".md", (".mdc",)):
        patterns = scope_of(agent.finder, document)
        if unscoped := _why_unscoped(document, patterns):
            agent.notes.unscoped[unscoped] = None
        yield from rule_files.scoped([agent.item(found_at, document, "rule")], directory, patterns)


def scope_of(finder: FileFinder, document: Document) -> tuple[str, ...]:
    """The patterns that the file waits for. Claude takes `**` alone for none."""
    fields = frontmatter_of(document)
    patterns = fields.globs("paths")
    if all(pattern.removesuffix("/**") in ("", "**") for pattern in patterns):
        return ()
    return rule_files.within_limits(finder, patterns, document.path, fields.line_of("paths"))


class ClaudeReferenceReader(ReferenceReader):
    """Claude forgives punctuation after a path, and imports only files of some types."""

    def _references(self, document: Document, folders: list[str]) -> list[Reference]:
        references = super()._references(document, folders)
        for mention in _in_list_code(document):
            # Most are samples, so only one that loads is of interest.
            verdict = self._resolved(mention, folders[0])
            if verdict and verdict.outcome == "loaded":
                references.append(Reference(document.path, mention, *verdict))
        return references

    def _judge(self, document: Document, mention: Mention, folders: list[str]) -> Verdict | None:
        if verdict := self._resolved(mention, folders[0]):
            return verdict
        bare = self.path_of(mention.written).rstrip(_CLOSING_PUNCTUATION)
        beside_link = self._find(bare, folders[1:])
        if beside_link and self._repository.is_file(beside_link):
            cause = f"is not imported: Claude looks for it beside {document.path}, not the link"
            advice = f"Write {import_paths.spelled(beside_link, folders[0])}."
            return Verdict("doubtful", beside_link, cause, advice)
        return super()._judge(document, mention, folders[:1])

    def _resolved(self, mention: Mention, folder: str) -> Verdict | None:
        written = self.path_of(mention.written)
        for spelling in (written, written.rstrip(_CLOSING_PUNCTUATION)):
            found = self._find(spelling, [folder])
            if spelling and found and self._repository.is_file(found):
                return self._why_passed_over(spelling, found) or self._existing(found, spelling)
        return None

    def _why_passed_over(self, written: str, found: str) -> Verdict | None:
        target = self._repository.resolve(found).path
        extension = posixpath.splitext(found)[1].lower()
        if extension and extension not in _IMPORTED_EXTENSIONS:
            cause = f"is not imported: Claude skips {extension} files"
            advice = "Import a .md or .txt file, or name this one in backticks without the @."
            return Verdict("doubtful", target, cause, advice)
        if not _PATH_START.match(written):
            cause = f"is not imported: for Claude a path cannot start with `{written[0]}`"
            respelling = (written, f"./{written}")
            return Verdict("doubtful", target, cause, f"Write @./{written}.", respelling)
        return None


def _why_unscoped(document: Document, patterns: tuple[str, ...]) -> Problem | None:
    fields = frontmatter_of(document)
    line = fields.line_of("paths")
    if rule_files.covers_everything(patterns):
        cause = "its `paths:` match every file, so the first one that Claude reads brings it in"
        advice = "Narrow the patterns, or remove `paths:` so that it counts at startup."
        return Problem(document.path, cause, advice, line)
    if fields.globs("paths"):
        return None
    if "paths" in fields.fields and not _foreign_field(document):
        advice = "List the files that it is for, or remove `paths:`."
        return Problem(document.path, "its `paths:` holds no pattern", advice, line)
    return _unread_scope(document) or _foreign_scope(document)


def _unread_scope(document: Document) -> Problem | None:
    strict = document.frontmatter
    if late := late_header(document, ["paths"]):
        cause = f"it has no frontmatter: {strict.problem}"
        return late._replace(cause=cause, edits=_if_scoped(document, list(late.edits)))
    if strict.status == "absent" and strict.problem and "\npaths:" in document.text[:500]:
        cause = f"it has no frontmatter: {strict.problem}"
        advice = "Put the frontmatter between two `---` lines, from line 1."
        return Problem(document.path, cause, advice)
    if "paths" not in strict.fields or "paths" in frontmatter_of(document).fields:
        return None
    if frontmatter_of(document).length < strict.length:
        cause = "Claude ends the frontmatter at the first `---`, even inside a line"
        return Problem(document.path, cause, "Remove the inner `---`.", strict.line_of("paths"))
    cause = f"its frontmatter is not valid YAML ({strict.problem})"
    edits = _if_scoped(document, _quoted_list_items(document))
    return Problem(
        document.path, cause, "Fix the YAML; quote each glob.", strict.problem_line, edits
    )


def _foreign_field(document: Document) -> str | None:
    if document.frontmatter.is_on("alwaysApply"):
        return None
    for field in document.frontmatter.fields:
        if not respelled(field, _FOREIGN_SCOPE_FIELDS) and not meant_key(field, ["paths"]):
            continue
        patterns = document.frontmatter.globs(field)
        if patterns and not rule_files.covers_everything(patterns):
            return field
    return None


def _foreign_scope(document: Document) -> Problem | None:
    field = _foreign_field(document)
    if field is None:
        return None
    line = document.frontmatter.line_of(field)
    cause = f"Claude scopes a rule by `paths:` and ignores `{field}:`"
    advice = f"Rename `{field}:` to `paths:`"
    if frontmatter_of(document).status == "broken":
        advice += ", and quote its value"
    edits: tuple[Edit, ...] = ()
    start = document.offset_of(line)
    if "paths" not in document.frontmatter.fields and document.text.startswith(field, start):
        rename = Edit(start, start + len(field), "paths")
        edits = _if_scoped(document, [rename, *_quoted_list_items(document)])
    return Problem(document.path, cause, f"{advice}.", line, edits)


def _quoted_list_items(document: Document) -> list[Edit]:
    if frontmatter_of(document).status != "broken":
        return []
    items = _UNQUOTED_LIST_ITEM.finditer(document.text, 0, document.frontmatter.length)
    return [Edit(*item.span(1), json.dumps(item[1], ensure_ascii=False)) for item in items]


def _if_scoped(document: Document, edits: list[Edit]) -> tuple[Edit, ...]:
    """The edits, provided that Claude would then read a list of patterns."""
    text = edited(document.text, edits)
    patterns = reread(text, parse_frontmatter(text)).globs("paths")
    # A list that is not valid YAML is taken for one pattern with brackets, which matches nothing.
    if not patterns or patterns[0].startswith("["):
        return ()
    return tuple(edits)


def _in_list_code(document: Document) -> list[Mention]:
    """In a list item Claude also follows a token inside a code span or a comment."""
    return cached_mentions(document, "list-mentions", lambda one: mentions_in_list_items(one.tree))
