"""Decides which of the named commands no manifest defines."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from contextcap.references.manifests import RUNNERS, Manifest, everywhere, nearby
from contextcap.references.named_commands import NamedCommand, named_commands
from contextcap.references.places import Place, places
from contextcap.references.wording import Words
from contextcap.repository import paths
from contextcap.survey import Survey
from contextcap.text.patterns import lazy_pattern

# `pnpm lint` means a script, where `pnpm tsc` or `pnpm why` does not.
_SCRIPT_LIKE = lazy_pattern(
    r"\w[\w-]*:.*|(?:build|bundle|check|clean|compile|coverage|dev|docs|e2e|fix|fmt|format|generate"
    r"|lint|migrate|preview|release|seed|start|test|type-?check|validate|verify|watch)(?:[-_].*)?"
)
_PLACEHOLDER = lazy_pattern(
    r"(?i)(?:.*[-:_])?(?:foo|bar|x+|xyz|name|script|target|recipe|command|task|something)"
    r"|(?:my|your|some)[-:_].*"
)
_LEAVES = lazy_pattern(
    r"\b(?:git clone|npx create-|(?:npm|pnpm|yarn|bun) (?:create|init))|cd [~/$<]"
)
# Skills that name this many commands, most of them unknown here, are about other projects.
_MANY_COMMANDS = 4


class MissingCommand(NamedTuple):
    place: Place
    command: NamedCommand
    manifest: Manifest
    """The nearest."""


def missing_commands(survey: Survey) -> Iterator[MissingCommand]:
    in_skills: dict[str, bool] = {}
    candidates = []
    for place in places(survey):
        if place.is_published:
            continue
        for command in named_commands(place.document):
            manifests = _manifests_meant(place, command)
            if not manifests:
                continue
            is_defined = _is_defined(place, command)
            if not place.is_instructions:
                in_skills[command.name] = is_defined
            if not is_defined:
                candidates.append(MissingCommand(place, command, manifests[0]))
    are_skills_foreign = _MANY_COMMANDS <= len(in_skills) > 2 * sum(in_skills.values())
    for missing in candidates:
        if (missing.place.is_instructions or not are_skills_foreign) and not _is_excused(missing):
            yield missing


def _manifests_meant(place: Place, command: NamedCommand) -> list[Manifest]:
    """Empty where the command is no script, or the repository does not use its runner."""
    if command.may_be_program and not _SCRIPT_LIKE.fullmatch(command.name):
        return []
    if _PLACEHOLDER.fullmatch(command.name):
        return []
    runner = RUNNERS[command.runner]
    manifests = list(nearby(place.survey, runner, place.bases))
    if not manifests and place.is_instructions:
        return list(everywhere(place.survey, runner))
    return manifests


def _is_defined(place: Place, command: NamedCommand) -> bool:
    survey, runner = place.survey, RUNNERS[command.runner]
    near = list(nearby(survey, runner, place.bases))
    for manifest in chain(near, everywhere(survey, runner)):
        # A broken package.json among some test's fixtures must not vouch for every name.
        is_open = "*" in manifest.patterns and (manifest in near or not near)
        if is_open or command.name in manifest.names:
            return True
        if "*" not in manifest.patterns and manifest.defines(command.name):
            return True
        if command.may_be_program and command.name in re.split(r"[ /]", manifest.dependencies):
            return True
    # Make takes a file that exists for a target that is up to date.
    named_file = paths.join(place.folder, command.name)
    return command.runner == "make" and survey.repository.is_file(named_file)


def _is_excused(missing: MissingCommand) -> bool:
    place, command, _ = missing
    lines = place.document.lines
    if _LEAVES.search("\n".join(lines[max(command.line - 6, 0) : command.line])):
        return True
    if re.search(r"\|\||2> ?/dev/null", lines[command.line - 1]):
        return True
    wording = Words(place.document).around(command.line, command.columns)
    if wording.excuses or wording.offers_alternatives:
        return True
    # A text that lists the runners of several ecosystems describes no one project.
    named = named_commands(place.document)
    runners = {other.runner for other in named if other.name == command.name}
    return len(runners) > 1 and not place.is_instructions
