from collections.abc import Iterator

from contextcap.agents.notes import StartupHook
from contextcap.agents.wording import some, titles
from contextcap.rules.rule import NOTE, Context, Finding, Rule
from contextcap.wording import listed

DOCUMENTATION = """\
A check runs no hook and reads no other repository, so it cannot count what a hook prints at
startup, or a plugin from elsewhere.

If the hook only prints a file, import that instead. Run `contextcap report` in the plugin's
repository.
"""


def check(context: Context) -> Iterator[Finding]:
    yield from _hooks(context)
    yield from _plugins_from_elsewhere(context)


def _plugins_from_elsewhere(context: Context) -> Iterator[Finding]:
    by_file: dict[tuple[str, str], dict[str, None]] = {}
    for load in context.survey.loads:
        for name, path in load.unmeasured_plugins.items():
            by_file.setdefault((path, load.agent), {})[name] = None
    for (path, agent), names in by_file.items():
        yield Finding(
            NOTE,
            path,
            context.survey.agent(agent).finder.line_of(path, '"enabledPlugins"'),
            f"plugins from elsewhere are not counted, so the total for {titles([agent])} is a "
            f"lower bound: {some(list(names))}",
            "Enable only those that every session needs.",
            agents=(agent,),
            subject="plugins",
        )


def _hooks(context: Context) -> Iterator[Finding]:
    by_file: dict[str, dict[StartupHook, None]] = {}
    agents: dict[str, dict[str, None]] = {}
    for load in context.survey.loads:
        for hook in load.startup_hooks:
            by_file.setdefault(hook.path, {})[hook] = None
            agents.setdefault(hook.path, {})[load.agent] = None
    for path, hooks in by_file.items():
        events = listed(dict.fromkeys(hook.event for hook in hooks))
        yield Finding(
            NOTE,
            path,
            min(hook.line for hook in hooks),
            f"what a hook prints at {events} is not counted, so the total for "
            f"{titles(agents[path])} is a lower bound",
            "Keep its output short. Text that never changes belongs in an instruction file.",
            agents=tuple(agents[path]),
        )


RULE = Rule(
    id="startup-unmeasured",
    summary="A hook or a plugin from elsewhere adds to the context, so totals are a lower bound.",
    default="note",
    documentation=DOCUMENTATION,
    check=check,
)
