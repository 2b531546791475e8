"""What is done in a repository: the commands that it runs, and the folders where work happens."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from contextcap.agents.import_paths import is_document
from contextcap.agents.survey import Survey
from contextcap.repo import globs, paths
from contextcap.repo.git import Git
from contextcap.rules.stale.pins import MANIFESTS
from contextcap.runs.sessions import Session
from contextcap.runs.shell import simple_commands, unquoted

_RECENT_COMMITS = 300
# With fewer commits, as in a shallow clone, the number of files in a folder says more.
_FEWEST_COMMITS = 20
_CHECKS = (
    ".github/workflows/*",
    ".gitlab-ci.yml",
    ".circleci/config.yml",
    ".pre-commit-config.yaml",
    "lefthook.yml",
    ".husky/*",
    ".githooks/*",
)
# These undo settings that would change what `git grep` prints.
_PLAIN_OUTPUT = ("--no-color", "--no-line-number", "--no-column")
_YAML_KEY = re.compile(r"^[\s-]*(?:(?:run|script|command|entry):)?\s*")
# Programs, scripts and targets have these names whatever language the project is written in.
_TASK = re.compile(
    r"(?:\b|_|py|es|c)(test|lint|build|check|format|fmt|validate|verify|commit|dev(?=\b))s?(?:\b|_)"
)
_STARTS = re.compile(r"(?:^|[_:.-])(?:start|launch|(?:run)?server?|run$)(?:$|[_:.-])")
_NAME = re.compile(r"[\w./][\w./:-]*", re.ASCII)
_RUNS_THE_NEXT_WORD = ("run", "exec", "npx", "task", "bash", "sh", "python", "python3")


class Command(NamedTuple):
    """A program and the word that says what it does, as in `make test`. Flags vary too much."""

    program: str
    word: str

    @property
    def task(self) -> str | None:
        """Such as "test" for `pytest` and for `npm run test:unit`, or "run" for `npm start`."""
        is_argument = "/" in self.word and self.program != "make"
        found = _TASK.search(self.program if is_argument else f"{self.word} {self.program}")
        if found:
            return found[1]
        names = [self.program] if is_argument else [self.program, self.word]
        return "run" if any(map(_STARTS.search, names)) else None


class Run(NamedTuple):
    """What one transcript shows."""

    files: set[str]
    commands: set[Command]


def commands_in(line: str) -> Iterator[Command]:
    for _, arguments in simple_commands(line.strip().removeprefix("$ ")):
        words = [unquoted(word) for word in arguments if "=" not in word]
        if not words or not _NAME.fullmatch(words[0]):
            continue
        names = [word for word in words if _NAME.fullmatch(word)]
        names = [name for name in names if name not in _RUNS_THE_NEXT_WORD]
        if len(names) == 1 and words[1:2] == ["run"]:  # As in `cargo run`, it is the task itself.
            names.append("run")
        if names:
            # A launcher may come first, as in `bundle exec rake test`.
            forms = [Command(paths.basename(names[0]), word) for word in names[1:] or [""]]
            yield next((command for command in forms if command.task), forms[0])


def as_run(session: Session) -> Run:
    run = Run(set(), set())
    for part in session:
        for call in part.transcript.main.calls:
            run.files.update(filter(None, map(part.places.in_repository, call.reads + call.writes)))
            run.commands.update(commands_in(call.command))
    return run


class Activity:
    def __init__(self, survey: Survey, git: Git | None, runs: Sequence[Run]) -> None:
        self._repository = survey.repository
        self._names = set(map(paths.basename, survey.files))
        self._git = git
        self._runs = runs
        self.code_naming = cache(self._find_code_naming)
        self.lines_naming = cache(self._find_lines_naming)
        self.is_exported = cache(self._find_if_exported)
        self._folders_of_runs = [_folders_above(run.files) for run in runs]

    def share_of_work(self, folders: Collection[str]) -> float:
        """How many of the recent commits touch one of these, or of the runs if that is more."""
        if len(self._commits) >= _FEWEST_COMMITS:
            share = _share_touching(self._commits, folders)
        else:
            share = min(sum(self._file_counts[one] for one in folders) / len(self._files), 1)
        return max(share, _share_touching(self._folders_of_runs, folders))

    def _find_code_naming(self, name: str) -> str:
        """The text of the tests, scripts and settings that name a file, and so may read it."""
        naming = {file for file, line in self._mentions if name in line and not is_document(file)}
        texts = map(self._repository.read_if_present, sorted(naming))
        return b"\n".join(filter(None, texts)).decode(errors="replace")

    def _find_lines_naming(self, path: str) -> str:
        """Those of other files."""
        name = paths.basename(path)
        return "\n".join(line for file, line in self._mentions if name in line and file != path)

    @cached_property
    def _mentions(self) -> list[tuple[str, str]]:
        """Each line that names a context file, with its own file. One search finds them all."""
        patterns = [word for name in sorted(self._names) for word in ("-e", name)]
        found = (
            self._git.ask("grep", *_PLAIN_OUTPUT, "-zIF", *patterns)
            if self._git and patterns
            else None
        )
        lines = (line.partition("\0") for line in (found or "").split("\n"))
        return [(file, line) for file, _, line in lines]

    def is_package(self, folder: str) -> bool:
        """Whether it lies below the root, and has a manifest."""
        names = map(paths.basename, self._repository.children(folder))
        return folder != paths.ROOT and not MANIFESTS.keys().isdisjoint(names)

    def _find_if_exported(self, path: str) -> bool:
        """Whether `git archive` would have a file there."""
        steps = paths.lineage(path)[1:]
        steps += [f"{folder}/" for folder in steps[:-1]]
        answer = self._git and self._git.ask("check-attr", "export-ignore", "--", *steps)
        return "export-ignore: set" not in (answer or "")

    def files_named_after(self, type_name: str) -> list[str]:
        """`plaid_item.rb` for `PlaidItem`. None, where several could be meant."""
        files = self._by_letters.get(type_name.lower(), [])
        return files if len(files) == 1 else []

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._files:
            name = paths.basename(path).rpartition(".")[0]
            found.setdefault(name.lower().replace("_", "").replace("-", ""), []).append(path)
        return found

    @cached_property
    def _files(self) -> list[str]:
        return sorted(self._repository.every_path())

    @cached_property
    def checked_commands(self) -> set[Command]:
        """Those that CI and Git hooks run. Other lines get in too, and match no instruction."""
        found: set[Command] = set()
        for path in self._files:
            if path.startswith((".", "lefthook")) and globs.matches(path, _CHECKS):
                text = (self._repository.read_if_present(path) or b"").decode(errors="replace")
                if path.startswith(".github/") and "pull_request" not in text:
                    continue  # Such as a release, which no task has to pass.
                for line in text.splitlines():
                    found.update(commands_in(_YAML_KEY.sub("", line)))
        return found

    @cached_property
    def usual_commands(self) -> set[Command]:
        """Those that most of the given runs used."""
        uses = Counter(command for run in self._runs for command in run.commands)
        return {command for command, count in uses.items() if 2 * count > len(self._runs)}

    @cached_property
    def _file_counts(self) -> Counter[str]:
        return Counter(folder for path in self._files for folder in _folders_above([path]))

    @cached_property
    def _commits(self) -> list[set[str]]:
        """The folders that each one touches."""
        flags = ("--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z")
        log = self._git and self._git.ask("log", f"-{_RECENT_COMMITS}", "--format=%x01", *flags)
        commits = (log or "").split("\x01")[1:]
        return [_folders_above(commit.replace("\n", "").split("\0")) for commit in commits]


def _folders_above(files: Iterable[str]) -> set[str]:
    return {folder for path in files for folder in paths.lineage(paths.parent(path))}


def _share_touching(changes: list[set[str]], folders: Collection[str]) -> float:
    return sum(not change.isdisjoint(folders) for change in changes) / max(len(changes), 1)
