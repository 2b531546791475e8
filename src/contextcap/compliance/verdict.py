"""The six compliance rules, over a chosen folder of skills and a chosen CLAUDE.md."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents import Item
from contextcap.agents.claude import Claude
from contextcap.agents.finder import Finder
from contextcap.agents.notes import Notes
from contextcap.agents.skills import SKILL_FILE, Skill, find_skills
from contextcap.errors import UnreadableFile
from contextcap.findings.model import ERROR, Finding
from contextcap.gate.result import Result
from contextcap.gate.run import Options, run_gate
from contextcap.repository import paths
from contextcap.repository.view import MAX_FOLDER_DEPTH
from contextcap.survey import Survey

CLAUDE_MD = "CLAUDE.md"
_REPLACED_FILES = (CLAUDE_MD, "AGENTS.md", ".claude/AGENTS.md")


class Choice(NamedTuple):
    """Repository paths. With the defaults, the verdict is that of the compliance hook."""

    skills_folder: str | None = None
    claude_md: str = CLAUDE_MD


def judge(survey: Survey, choice: Choice) -> Result:
    chosen = survey if choice == Choice() else _ChosenSurvey(survey, choice)
    result = run_gate(chosen, Options(group="compliance"))
    findings = result.findings
    if choice.skills_folder is not None:
        # Agents still load their own skills, which are not the ones to judge.
        judged = {*chosen.skills, *(fault.path for fault in chosen.own_notes.faults)}
        findings = [f for f in findings if f.path in judged or paths.basename(f.path) != SKILL_FILE]
    return result._replace(findings=[*_unreadable_choice(survey, choice), *findings])


class _ChosenSurvey(Survey):
    """What the agents would load if Claude read the chosen file and the chosen skills."""

    def __init__(self, usual: Survey, choice: Choice) -> None:
        super().__init__(usual.library, usual.config)
        skills = []
        if choice.skills_folder is not None:
            self.own_notes = Notes()
            finder = Finder(self.library, self.config, self.own_notes)
            self.skills = _skills_under(choice.skills_folder, finder, usual)
            skills = list(self.skills.values())
        others = [agent for agent in self.agents if agent.name != Claude.name]
        self.agents = [_claude_reading(usual, choice.claude_md, skills), *others]
        self.loads = [load for agent in self.agents for load in agent.loads]
        self.files = self._context_files()


def _skills_under(folder: str, finder: Finder, usual: Survey) -> dict[str, Skill]:
    """The folder may be one skill, or hold them at any depth."""
    own_file = paths.join(folder, SKILL_FILE)
    found = [skill for path, skill in usual.skills.items() if paths.is_within(path, folder)]
    if document := finder.open(own_file):
        found.append(Skill(own_file, document))
    else:
        found += find_skills(finder, folder, MAX_FOLDER_DEPTH)
    return dict(sorted({skill.document.path: skill for skill in reversed(found)}.items()))


def _claude_reading(survey: Survey, claude_md: str, skills: list[Skill]) -> Claude:
    class ChosenClaude(Claude):
        main_file = claude_md

        def instructions(self, directory: str, *names: str) -> list[Item]:
            if directory != paths.ROOT or claude_md == CLAUDE_MD:
                return super().instructions(directory, *names)
            rest = super().instructions(directory, *(n for n in names if n not in _REPLACED_FILES))
            # Opened past `exclude`: a file that is named on the command line is wanted.
            document = self.library.find(claude_md)
            return [self.item(claude_md, document, "instructions"), *rest] if document else rest

        def items_in(self, directory: str, launch: str) -> Iterator[Item]:
            yield from super().items_in(directory, launch)
            for skill in skills if directory == paths.ROOT else ():
                yield self.item(skill.found_at, skill.document, "skill", "when the skill is used")

    return ChosenClaude(survey.library, survey.config)


def _unreadable_choice(survey: Survey, choice: Choice) -> Iterator[Finding]:
    """A repository needs no CLAUDE.md, but a file that was asked for by name must be there."""
    if choice.claude_md == CLAUDE_MD:
        return
    try:
        survey.library.open(choice.claude_md)
    except UnreadableFile as error:
        is_ignored = survey.repository.is_ignored(choice.claude_md)
        message = f"{choice.claude_md} {'is ignored by Git' if is_ignored else error}"
        advice = "Give --claude-md-path a text file that Git does not ignore."
        yield Finding(ERROR, choice.claude_md, 1, message, advice, rule="line-count")
