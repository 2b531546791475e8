"""Decides which of the named commands have gone from their manifest, or are in none."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths
from contextcap.rules.stale.manifests import ANY_NAME, RUNNERS, Manifest, Manifests
from contextcap.rules.stale.moves import Step
from contextcap.rules.stale.named_commands import NamedCommand, named_commands
from contextcap.rules.stale.past import InChange, Past
from contextcap.rules.stale.places import Place

# `pnpm lint` means a script, where `pnpm tsc` or `pnpm why` does not.
_SCRIPT_LIKE = lazy_pattern(
    r"\w[\w-]*:.*|(?:build|bundle|check|clean|compile|coverage|dev|docs|e2e|fix|fmt|format|generate"
    r"|lint|migrate|preview|release|seed|start|test|type-?check|validate|verify|watch)(?:[-_].*)?"
)
_PLACEHOLDER = lazy_pattern(r"(?i)(?:.*[-:_])?(?:foo|x+|name|script|target|recipe|command|task)")
_LEAVES = lazy_pattern(
    r"\b(?:git clone|npx create-|(?:npm|pnpm|yarn|bun) (?:create|init)|cmake )|\./configure"
)
_MAKEFILE_SOURCES = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.in", "Makefile.PL")
# A shorter text may be about this repository without showing it.
_MANY_LINES = 30
_RECENT_LINES = 6


class MissingCommand(NamedTuple):
    command: NamedCommand
    manifest: Manifest
    """The one that had it, or else the nearest. One with a `problem` may have it after all."""
    step: Step | None = None
    new_name: str | None = None
    is_brought_out: bool = False
    """Whether it was as missing before the change, which only ended the doubt about it."""


class MissingCommands:
    def __init__(self, place: Place, pasts: Sequence[Past], files: Repository) -> None:
        self._place = place
        self._pasts = pasts
        self._now = files
        self._is_own_text = place.is_instructions or (place.is_linked and place.can_fail)
        self._commands = [] if place.is_published else named_commands(place.document)

    def __iter__(self) -> Iterator[MissingCommand]:
        for command in self._commands:
            removals = (self._removed(command, past) for past in self._pasts)
            if missing := next(filter(None, removals), None):
                yield missing
            elif missing := self._unknown(command):
                yield missing._replace(is_brought_out=self._was_excused(command))

    @cached_property
    def _before_change(self) -> "MissingCommands | None":
        changes = [past for past in self._pasts if isinstance(past, InChange)]
        return MissingCommands(self._place, changes, changes[0].before) if changes else None

    def _was_excused(self, command: NamedCommand) -> bool:
        """A new manifest or file can end the doubts of `_unknown`, and breaks no line by that."""
        before = self._before_change
        if before is None:
            return False
        earlier = self._manifests(command, before._now)
        could_run = earlier.listing(command.name) or earlier.matching(command.name)
        if could_run or before._runs_anyway(command, earlier) or before._unknown(command):
            return False
        written = self._as_written(command)
        return bool(before._pasts[0].when_written(self._place, command.line, written))

    def _manifests(self, command: NamedCommand, files: Repository) -> Manifests:
        runner = RUNNERS[command.runner]
        return self._place.survey.remember((runner, files), partial(Manifests, runner, files))

    def _meant(self, command: NamedCommand, manifests: Manifests) -> list[Manifest]:
        """Those of the package that it selects, or else the nearest."""
        if command.package in ("", "..", "-"):
            near = manifests.near(self._place.bases)
            if command.runner == "mise":  # It merges the files of all the folders above.
                return near
            return manifests.near([near[0].folder]) if near else []
        folders = [paths.follow(base, command.package) or "" for base in self._place.bases]
        by_name = [one for one in manifests.every if one.package == command.package]
        return manifests.near(folders)[:1] or by_name

    def _removed(self, command: NamedCommand, past: Past) -> MissingCommand | None:
        name, runner = command.name, RUNNERS[command.runner]
        now = self._manifests(command, self._now)
        meant = self._meant(command, now)
        if any(manifest.defines(name) for manifest in meant) or self._runs_anyway(command, now):
            return None
        others = now.listing(name)
        if others and not meant:
            return None
        if any(paths.basename(other.folder) in self._words_before(command) for other in others):
            return None  # As in "In `web/`, run ...".
        then = past.when_written(self._place, command.line, self._as_written(command))
        if then is None:
            return None
        earlier = self._manifests(command, then.files)
        had = [one for one in self._meant(command, earlier) if name in one.names]
        if not others and not now.matching(name):
            had += earlier.listing(name)
        if not had or any(other.path == had[0].path for other in others):
            return None
        path = had[0].path

        def holds(files: Repository) -> bool:
            return files.is_file(path) and runner.read(files, path).defines(name)

        # A task may be in a file that the manifest includes.
        step = past.ending([path], holds) or past.ending([had[0].folder], holds)
        if step is None:
            return None
        before, after = runner.read(step.before, path).names, runner.read(step.after, path).names
        alike = [new for new in after if new not in before and after[new] == before.get(name)]
        is_renamed = len(alike) == 1 and before[name] and now.listing(alike[0])
        return MissingCommand(command, had[0], step, alike[0] if is_renamed else None)

    def _unknown(self, command: NamedCommand) -> MissingCommand | None:
        """No manifest has it, although the repository uses its runner."""
        place, name = self._place, command.name
        is_script = _SCRIPT_LIKE.fullmatch(name) and command.runner not in ("uv", "poetry")
        if (command.may_be_program and not is_script) or _PLACEHOLDER.fullmatch(name):
            return None
        now = self._manifests(command, self._now)
        if now.listing(name) or self._runs_anyway(command, now):
            return None
        near = now.near(place.bases)
        if not near and (not self._is_own_text or self._is_generated(command)):
            return None

        def vouches(manifest: Manifest) -> bool:
            """A broken package.json among some test's fixtures must not vouch for every name."""
            if ANY_NAME not in manifest.patterns or not near or manifest in near:
                return True
            return paths.basename(manifest.folder) in place.document.text

        matching = now.matching(name)
        is_defined = any(vouches(manifest) for manifest in matching if not manifest.problem)
        if not now.every or is_defined or self._is_excused(command):
            return None
        return MissingCommand(command, next(filter(vouches, matching), (near or now.every)[0]))

    def _runs_anyway(self, command: NamedCommand, now: Manifests) -> bool:
        """Make takes a file that exists for a target that is up to date, and Bun runs it."""
        if command.may_be_program and now.has_program(command.name):
            return True
        endings = {"make": ("", ".c"), "bun": (".ts", ".js")}.get(command.runner, ())
        names = [command.name + ending for ending in endings]
        bases = self._place.bases
        return any(self._now.is_file(paths.join(base, name)) for base in bases for name in names)

    def _is_generated(self, command: NamedCommand) -> bool:
        """Whether the Makefile appears only once the build is configured."""
        bases = self._place.bases
        sources = [paths.join(base, name) for base in bases for name in _MAKEFILE_SOURCES]
        return command.runner == "make" and any(map(self._now.is_file, sources))

    def _is_excused(self, command: NamedCommand) -> bool:
        place, name = self._place, command.name
        # A text that once says where the command runs need not say so again.
        namesakes = [other for other in self._commands if other.name == name]
        same = (other for other in namesakes if other.runner == command.runner)
        if any(map(self._runs_out_of_sight, same)) or _LEAVES.search(self._recent(command)):
            return True
        if re.search(r"\|\||2> ?/dev/null", place.document.line(command.line)):
            return True
        if name in self._defined_in_samples:
            return True
        if self._is_own_text:
            return False
        # Skills are often copied in. One that lists several runners describes no one project.
        runners = {other.runner for other in namesakes}
        is_long = len(place.document.lines) >= _MANY_LINES
        return len(runners) > 1 or (is_long and not place.knows_the_repository)

    def _runs_out_of_sight(self, command: NamedCommand) -> bool:
        """Whether it runs in a folder that Git does not list: a build tree or a submodule."""
        line = self._place.document.line(command.line)
        if not command.package or re.search(
            r"filter|workspace|-[Fwr] |--package|--recursive", line
        ):
            return False
        folders = [paths.follow(base, command.package) for base in self._place.bases]
        return command.package != ".." and not any(map(self._now.is_folder, filter(None, folders)))

    @cached_property
    def _defined_in_samples(self) -> set[str]:
        """The keys and targets in the text's own code blocks, which it has the agent add."""
        document = self._place.document
        names: set[str] = set()
        for block in document.code_blocks:
            code = document.excerpt(block.first_line, block.last_line)
            names.update(
                re.findall(r"""(?m)(?:^|[{,])\s*"?([\w:-]*\w)"?(?::(?:\s|"|$)| = )""", code)
            )
        return names

    def _as_written(self, command: NamedCommand) -> str:
        return self._place.document.line(command.line)[command.column - 1 :][: len(command.name)]

    def _recent(self, command: NamedCommand) -> str:
        return self._place.document.excerpt(max(command.line - _RECENT_LINES, 0) + 1, command.line)

    def _words_before(self, command: NamedCommand) -> list[str]:
        return [] if command.package else re.findall(r"[\w-]+", self._recent(command))
