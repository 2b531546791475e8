from collections.abc import Iterator

from contextcap.agents.survey import Survey
from contextcap.documents.library import read_text
from contextcap.documents.markdown.edit import Edit
from contextcap.repo.sources import MISSING
from contextcap.rules.rule import NOTE, PAST, SOFT, WARNING, WHOLE_FILE, Context, Finding, Fix, Rule
from contextcap.rules.stale.hook_scripts import HookScript, hook_scripts
from contextcap.rules.stale.lines import HAS_BOTH_NAMES, Mention
from contextcap.rules.stale.manifests import RUNNERS, Manifest
from contextcap.rules.stale.missing_commands import MissingCommand, MissingCommands
from contextcap.rules.stale.named_commands import NamedCommand, named_commands
from contextcap.rules.stale.past import pasts
from contextcap.rules.stale.places import Place, once_per_file, places

DOCUMENTATION = """\
A context file tells the agent to run something that no manifest in the repository defines: an npm,
pnpm, yarn or bun script, a make target, a just recipe, a mise or Taskfile task, or a Python extra.
Or a hook, in an agent's settings, a plugin or a skill's frontmatter, runs a script that is not
there. The agent's first attempt fails, and a hook that fails to start guards nothing. Each is
reported once in a file.

In a change or with `--history`, it is enough that the command has gone from the package that is
meant: the one that a flag or a `cd` selects, or else the nearest. That also covers `uv run` and
`poetry run`. If the command only got a new name, `contextcap check --fix` writes it.

Correct the command or delete it. A manifest that cannot be parsed gets a note, as does a line such
as "There is no `npm run lint`", and an old fault that a change only brings to light.

Without that evidence, the rule is silent where the command may work after all: a catch-all target,
a dependency's program (`pnpm tsc`), a generated Makefile, a sample that defines it. So it is in a
published skill, and in a long skill, command or subagent that names no file of this repository.
Anywhere else but in instructions and rules, such a finding is soft.
"""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    findings = []
    for place in places(survey):
        missing = MissingCommands(place, pasts(context), survey.repository)
        findings += [_script(place, one) for one in missing]
    findings += [_hook(survey, hook) for hook in hook_scripts(survey) if _is_absent(survey, hook)]
    yield from once_per_file(findings)


def command_manifests(survey: Survey) -> list[str]:
    """Those of the runners that the context names."""
    used = {one.runner for place in places(survey) for one in named_commands(place.document)}
    names = sorted({name for runner in used for name in RUNNERS[runner].file_names})
    return [path for name in names for path in survey.repository.named(name)]


def _script(place: Place, missing: MissingCommand) -> Finding:
    command, manifest, step, new_name, is_brought_out = missing
    runner = RUNNERS[command.runner]
    if manifest.problem:
        message = f"{manifest.path} {manifest.problem}, so its {runner.noun}s could not be checked"
        advice = f"Repair it: {place.path} has the agent run `{command.name}`."
        return Finding(NOTE, manifest.path, WHOLE_FILE, message, advice)
    thing = f"the {runner.noun} `{command.name}`"
    mention = Mention(place, command.line, command.columns)
    fix = None
    if step and new_name:
        message = f"{step.does('rename')} {thing} to `{new_name}` in {manifest.path}"
        advice = f"Write `{new_name}`."
        start = place.document.offset_of(command.line, command.column)
        edit = Edit(start, start + len(command.name), new_name)
        fix = Fix(f"Replace {command.name} with {new_name}", {place.path: [edit]})
        if _has_on_line(mention, new_name):
            advice, fix = HAS_BOTH_NAMES, None
    elif step:
        message = f"{step.does('remove')} {thing} from {manifest.path}"
        advice = "Delete the command, or write the one that does its job now."
    else:
        message = f"no {runner.file_names[0]} has {thing}"
        advice = _advice_for_unknown(place, command, manifest)
    if command.name in manifest.groups:
        advice = f"It is a dependency group in {manifest.path}: write `--group {command.name}`."
    commit = step.commit if step else None
    is_note = is_brought_out or (not step and (mention.allows_absence or place.is_left_alone))
    severity = NOTE if is_note else mention.severity_of_gone(commit)
    if severity == WARNING and not (step or place.is_instructions):
        severity = SOFT  # A skill or a manual often gives the commands of another project.
    fix = mention.safe_fix(fix, severity, commit)
    finding = mention.finding(severity, command.name, message, advice)
    return finding._replace(confidence="high" if step else "medium", fix=fix, commit=commit)


def _has_on_line(mention: Mention, name: str) -> bool:
    """As a command. A script's name, such as `check`, is often an ordinary word too."""
    commands = named_commands(mention.place.document)
    return any(one.line == mention.line and one.name == name for one in commands)


def _advice_for_unknown(place: Place, command: NamedCommand, manifest: Manifest) -> str:
    from difflib import get_close_matches

    if manifest.folder not in place.bases or command.package:  # Another package may be meant.
        return "Correct the name, or add it to the package that is meant."
    advice = f"Correct the name, or add it to {manifest.path}."
    close = get_close_matches(command.name, manifest.names, n=1)
    return f"Did you mean `{close[0]}`? {advice}" if close else advice


def _is_absent(survey: Survey, hook: HookScript) -> bool:
    if any(survey.repository.resolve(path).kind != MISSING for path in hook.readings):
        return False
    return not survey.library.is_ignored(hook.readings[0])


def _hook(survey: Survey, hook: HookScript) -> Finding:
    lines = read_text(survey.repository, hook.source).split("\n")
    line = next((number for number, text in enumerate(lines, 1) if hook.written in text), 1)
    message = f"a hook runs {hook.written}, which is not in the repository"
    advice = "Correct the path, add the script to Git, or delete the hook."
    return Finding(WARNING, hook.source, line, message, advice, subject=hook.written)


RULE = Rule(
    id="command-missing",
    summary="A script, target, recipe, task, extra or hook script does not exist.",
    default="warning; note for a manifest that cannot be read",
    documentation=DOCUMENTATION,
    check=check,
    judges=PAST,
)
