"""The six compliance checks: rules of the gate, run on a chosen CLAUDE.md and folder of skills."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.claude.agent import FALLBACK_FILES, Claude
from contextcap.agents.finder import FileFinder
from contextcap.agents.model import Item
from contextcap.agents.registry import settings_folders
from contextcap.agents.skills import SKILL_FILE, Skill, find_skills
from contextcap.agents.survey import Survey
from contextcap.errors import UnreadableFile
from contextcap.gate.findings import as_result
from contextcap.gate.options import Options
from contextcap.gate.result import Result
from contextcap.gate.run import run_gate
from contextcap.repo import paths
from contextcap.repo.view import MAX_FOLDER_DEPTH
from contextcap.results.check import Finding
from contextcap.results.compliance import ComplianceResult, Entry, Summary
from contextcap.rules import rule as from_rule
from contextcap.rules.line_count import main_files
from contextcap.rules.passive_has_actions import passive_files
from contextcap.rules.rule import ERROR, NOTE, WARNING
from contextcap.wording import counted

CLAUDE_MD = "CLAUDE.md"


class _ChosenClaude(Claude):
    """Claude Code with another root file, and with more skills."""

    root_file = CLAUDE_MD
    chosen_skills: Sequence[Skill] = ()

    def strict_files(self) -> tuple[str, ...]:
        return (self.root_file, ".claude/CLAUDE.md")

    def instructions(self, directory: str, *names: str) -> list[Item]:
        if directory != paths.ROOT or self.root_file == CLAUDE_MD:
            return super().instructions(directory, *names)
        kept_names = [name for name in names if name not in (CLAUDE_MD, *FALLBACK_FILES)]
        items = super().instructions(directory, *kept_names)
        # Opened past `exclude`: a file that is named on the command line is wanted.
        if document := self.library.find(self.root_file):
            items.insert(0, self.item(self.root_file, document, "instructions"))
        return items

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        yield from super().items_in(directory, launch)
        if directory == paths.ROOT:
            for skill in self.chosen_skills:
                item = self.item(skill.found_at, skill.document, "skill")
                yield item.when_used()


_CHECK_NAMES = {
    "line-count": "CLAUDE.md Line Count",
    "import-missing": "@Imported Files Exist",
    "passive-has-actions": "Passive Context Knowledge-Only ({})",
    "skill-no-actions": "Skill Has Actions ({})",
    "skill-frontmatter": "Skill Frontmatter ({})",
    "duplicate-content": "No Duplicate Content ({})",
}
_SKILL_RULES = ("skill-no-actions", "skill-frontmatter", "duplicate-content")
_NEAR_LIMIT = 0.75


class Choice(NamedTuple):
    """Repository paths. With the defaults, the verdict is that of the compliance hook."""

    skills_folder: str | None = None
    claude_md: str = CLAUDE_MD


def run_checks(survey: Survey, choice: Choice) -> Result:
    chosen = survey if choice == Choice() else _ChosenSurvey(survey, choice)
    result = run_gate(chosen, Options(group="compliance"))
    findings = result.findings
    if choice.skills_folder is not None:
        # Agents still load their own skills, which are not the ones to judge.
        judged = {*chosen.skills, *(fault.path for fault in chosen.own_notes.faults)}
        findings = [f for f in findings if f.path in judged or paths.basename(f.path) != SKILL_FILE]
    return result._replace(findings=[*_unreadable_choice(survey, choice), *findings])


def summarise(verdict: Result, path: str, claude_md_path: str) -> ComplianceResult:
    """A check counts once for each of its findings, or once if it has none."""
    findings = [finding for finding in verdict.findings if finding.severity != NOTE]
    entries = [_entry(finding) for finding in findings]
    violations = [entry for entry in entries if entry.severity == ERROR]
    warnings = [entry for entry in entries if entry.severity == WARNING]
    passed = _passed_checks(verdict.survey, findings)
    advice = dict.fromkeys(entry.recommendation for entry in entries)
    notes = _notes(verdict)
    return ComplianceResult(
        timestamp=datetime.now(UTC).isoformat(timespec="seconds"),
        path=path,
        claudeMdPath=claude_md_path,
        violations=violations,
        warnings=warnings,
        recommendations=[*advice, *notes],
        summary=Summary(
            total_checks=len(entries) + len(passed),
            passed=len(passed),
            failed=len(violations),
            warnings=len(warnings),
        ),
        entries=entries,
        passed_checks=passed,
        notes=notes,
    )


class _ChosenSurvey(Survey):
    """What the agents would load if Claude read the chosen file and the chosen skills."""

    def __init__(self, usual: Survey, choice: Choice) -> None:
        self._choice = choice
        self._chosen_skills: dict[str, Skill] = {}
        finder = FileFinder(usual.library, usual.config)
        if choice.skills_folder is not None:
            self._chosen_skills = _skills_under(choice.skills_folder, finder, usual)
        super().__init__(usual.library, usual.config)
        if choice.skills_folder is not None:
            self.own_notes = finder.notes
            self.skills = self._chosen_skills

    def _choose_agents(self, also: Collection[str]) -> list[Agent]:
        reader = _ChosenClaude(self.library, self.config, settings_folders())
        reader.root_file = self._choice.claude_md
        reader.chosen_skills = list(self._chosen_skills.values())
        others = [agent for agent in super()._choose_agents(also) if agent.name != reader.name]
        return [reader, *others]


def _skills_under(folder: str, finder: FileFinder, usual: Survey) -> dict[str, Skill]:
    """The folder may be one skill, or hold them at any depth."""
    own_file = paths.join(folder, SKILL_FILE)
    found = [skill for path, skill in usual.skills.items() if paths.is_within(path, folder)]
    if document := finder.open(own_file):
        found.append(Skill(own_file, document))
    else:
        found += find_skills(finder, folder, MAX_FOLDER_DEPTH)
    return dict(sorted({skill.document.path: skill for skill in reversed(found)}.items()))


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
        yield as_result(
            survey, "line-count", from_rule.Finding(ERROR, choice.claude_md, 1, message, advice)
        )


def _entry(finding: Finding) -> Entry:
    return Entry(
        check=_check_name(_checked_by(finding), finding.path),
        severity=finding.severity,
        message=_message(finding),
        recommendation=finding.help,
        rule=finding.rule,
        path=finding.path,
        line=finding.line,
    )


def _passed_checks(survey: Survey, findings: list[Finding]) -> list[str]:
    failed = {_key(_checked_by(finding), finding.path) for finding in findings}
    passed = []
    for rule, path in _checks(survey):
        is_on = survey.config.for_path(path).rules.get(rule) != "off"
        if is_on and _key(rule, path) not in failed:
            passed.append(_check_name(rule, path))
    return passed


def _checked_by(finding: Finding) -> str:
    """A file that cannot be read fails the first check that needs it."""
    if finding.rule in _CHECK_NAMES:
        return finding.rule
    if paths.basename(finding.path) == "SKILL.md":
        return "skill-frontmatter"
    return "line-count"


def _checks(survey: Survey) -> list[tuple[str, str]]:
    """Each as a rule, and the path that it is applied to."""
    checks = [("line-count", paths.ROOT), ("import-missing", paths.ROOT)]
    for file in passive_files(survey):
        checks.append(("passive-has-actions", file.path))
    for path in survey.skills:
        checks += [(rule, path) for rule in _SKILL_RULES]
    return checks


def _key(rule: str, path: str) -> tuple[str, str]:
    """Two checks are about the whole repository, and the others about one file."""
    if "{}" in _CHECK_NAMES[rule]:
        return rule, path
    return rule, paths.ROOT


def _check_name(rule: str, path: str) -> str:
    if rule in _SKILL_RULES and path.endswith("/SKILL.md"):
        skill = paths.basename(paths.parent(path))
        return _CHECK_NAMES[rule].format(skill)
    return _CHECK_NAMES[rule].format(path)


def _message(finding: Finding) -> str:
    if finding.message.startswith(f"{finding.path} "):
        return finding.message
    return f"{finding.path}:{finding.line}: {finding.message}"


def _notes(result: Result) -> list[str]:
    """What is worth knowing, and is neither a violation nor a warning."""
    survey = result.survey
    notes = [_message(finding) for finding in result.findings if finding.severity == NOTE]
    for path in main_files(survey):
        lines = len(survey.documents[path].lines)
        limit = survey.config.for_path(path).max_lines
        if _NEAR_LIMIT * limit < lines <= limit:
            notes.append(f"{path} has {lines:,} of the {limit:,} lines that it may have.")
    if result.baselined:
        notes.append(f"The baseline hides {counted(len(result.baselined), 'finding')}.")
    if result.suppressed:
        notes.append(f"Inline comments hide {counted(len(result.suppressed), 'finding')}.")
    return notes
