import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase

from contextcap.agents.base import Agent
from contextcap.agents.finder import FileFinder
from contextcap.agents.registry import AGENTS
from contextcap.agents.settings_files import (
    Ignored,
    SettingsFile,
    UnreadFile,
    ignored_in,
    on_one_machine,
)
from contextcap.agents.survey import Survey
from contextcap.documents.library import read_text
from contextcap.documents.markdown.edit import Edit
from contextcap.repo import paths
from contextcap.rules.agent_notes import gathered, ignored_field
from contextcap.rules.rule import NOTE, WARNING, WHOLE_FILE, Context, Finding, Fix, Related, Rule
from contextcap.rules.stale.hook_scripts import hook_scripts
from contextcap.wording import shortened

DOCUMENTATION = """\
An agent starts as usual when it does not understand a setting, so a hook that guards something
never runs. In settings, hook files and the frontmatter of subagents and commands, this finds:

- a key or hook event that is misspelt, misplaced or another agent's
- a Claude `matcher` that names no tool, such as `Bash(git push:*)`
- frontmatter below line 1, a value of the wrong type, or a description that ` #` cuts short
- a hook script that is not executable, or a path in one person's home folder
- a file that is never read, such as `.claude/hooks.json`, or hooks that do not parse

Agents gain settings often, so an unknown key is not reported, and an unknown event is a note.
`check --fix` corrects a spelling where only one is possible.
"""

_WINDOWS_SCRIPTS = (".bat", ".cmd", ".exe", ".ps1")
_SUBJECT_CHARACTERS = 80


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    finder = FileFinder(survey.library, survey.config)
    events = _every_event()
    # Not only the surveyed agents: one that has nothing here but hooks is not among those.
    for name in survey.config.agents or AGENTS:
        agent = AGENTS[name]
        for file in agent.settings_files:
            for path in _paths_of(finder, file):
                for ignored in ignored_in(finder.settings(path), file, events):
                    yield _finding(agent, path, read_text(survey.repository, path), ignored)
                if file.holds_only_hooks:
                    yield from _unparsed(finder, agent, path)
        for unread in agent.unread_files:
            yield from _unread(finder, agent, unread)
    yield from _servers_on_one_machine(finder)
    yield from _unrunnable_hooks(survey)
    for note, agents in gathered(survey, lambda notes: notes.ignored):
        if note.path not in survey.skills:
            yield ignored_field(note, agents)


def _servers_on_one_machine(finder: FileFinder) -> Iterator[Finding]:
    seen = set()
    for name in finder.config.agents or AGENTS:
        for form in AGENTS[name].mcp_formats:
            homes = sorted(finder.directories_with(form.file))
            for path in [paths.join(home, form.file) for home in homes]:
                if path in seen:
                    continue
                seen.add(path)
                for ignored in on_one_machine(finder.settings(path), [form.key]):
                    yield _finding(AGENTS[name], path, read_text(finder.repository, path), ignored)


def _unrunnable_hooks(survey: Survey) -> Iterator[Finding]:
    reported = set()
    for hook in hook_scripts(survey):
        script = hook.readings[0]
        # Copilot makes its hooks' scripts executable, and Windows has no such mode.
        is_exempt = hook.source.startswith(".github/") or script.endswith(_WINDOWS_SCRIPTS)
        if is_exempt or script in reported or not hook.is_run_directly:
            continue
        if survey.repository.lacks_execute_bit(script):
            reported.add(script)
            line = FileFinder(survey.library, survey.config).line_of(hook.source, hook.written)
            message = f"this hook cannot run: Git has {script} with mode 644, not executable"
            advice = f"Run `{shlex.join(['chmod', '+x', script])}` and commit that."
            finding = Finding(WARNING, hook.source, line, message, advice, subject=f"mode:{script}")
            yield finding._replace(related=(Related(script, 1, "is run directly"),))


def _every_event() -> set[str]:
    events: set[str] = set()
    for agent in AGENTS.values():
        for file in agent.settings_files:
            events.update(file.events)
    return events


def _paths_of(finder: FileFinder, file: SettingsFile) -> Iterator[str]:
    folder, pattern = paths.parent(file.path), paths.basename(file.path)
    for directory in sorted(finder.directories_with(pattern if folder == paths.ROOT else folder)):
        for path in finder.repository.children(paths.parent(paths.join(directory, file.path))):
            if fnmatchcase(paths.basename(path), pattern) and not finder.config.is_excluded(path):
                yield finder.repository.resolve(path).path


def _finding(agent: type[Agent], path: str, text: str, ignored: Ignored) -> Finding:
    start = _position(text, ignored.keys)
    fix = None
    if ignored.correction and start is not None:
        edit = Edit(start, start + len(ignored.keys[-1]), ignored.correction)
        fix = Fix(f"Write `{ignored.correction}`", {path: [edit]})
    # A matcher with arguments may hold anything, and a subject is stored in the baseline.
    subject = shortened(".".join(ignored.keys).partition("(")[0], _SUBJECT_CHARACTERS)
    return Finding(
        WARNING if ignored.is_certain else NOTE,
        path,
        text.count("\n", 0, start or 0) + 1,
        f"{agent.title} {ignored.cause}",
        ignored.advice,
        "high" if ignored.is_certain else "medium",
        agents=(agent.name,),
        subject=subject,
        fix=fix,
    )


def _position(text: str, keys: tuple[str, ...]) -> int | None:
    """Where the last key starts. Parsers keep no positions, so each is sought in turn."""
    position = 0
    for key in keys:
        name = re.escape(key)
        quoted = rf'(?<="){name}(?=")'
        bare = rf"(?:^|(?<=[\[. ])){name}(?= *[=.\]])"
        found = re.compile(f"{quoted}|{bare}", re.MULTILINE).search(text, position)
        if found is None:
            return None
        position = found.start()
    return position


def _unparsed(finder: FileFinder, agent: type[Agent], path: str) -> Iterator[Finding]:
    """For a file of hooks. `file-malformed` reports the settings that decide what loads."""
    for fault in finder.notes.faults:
        if fault.path != path:
            continue
        data = finder.repository.read_if_present(path)
        if data is None or data.strip():
            message = f"{agent.title} skips all of {path}: it {fault.cause}"
            advice = "Correct the file."
            yield Finding(WARNING, path, fault.line, message, advice, agents=(agent.name,))


def _unread(finder: FileFinder, agent: type[Agent], file: UnreadFile) -> Iterator[Finding]:
    for directory in sorted(finder.directories_with(file.path)):
        path, right_path = paths.join(directory, file.path), paths.join(directory, file.belongs_in)
        # Where the right file has such settings too, this one is a source or is passed by a flag.
        if not finder.settings(path).get(file.key) or finder.settings(right_path).get(file.key):
            continue
        yield Finding(
            WARNING,
            path,
            WHOLE_FILE,
            f"{agent.title} does not read {path}",
            f"Move its `{file.key}` to {right_path}.",
            agents=(agent.name,),
        )


RULE = Rule(
    id="settings-ignored",
    summary="An agent skips a setting without a word.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
