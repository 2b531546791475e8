"""Adds the hook to the config of pre-commit or prek, which install contextcap themselves."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from typing import Any

from contextcap.commands.init import yaml_list
from contextcap.commands.init.files import Step, edit_step, read_existing, runs_gate
from contextcap.commands.init.managers.base import COMMIT, HOOKS, Manager
from contextcap.commands.init.origin import USE_A_REPOSITORY, Origin
from contextcap.documents.data import mappings, parse_toml, setting

PRE_COMMIT_FILE = ".pre-commit-config.yaml"
_PROGRAM = "contextcap-hook"
# As in .pre-commit-hooks.yaml.
_BEHAVIOUR = {
    "always_run": True,
    "pass_filenames": False,
    "verbose": True,
    "stages": ["pre-commit", "pre-merge-commit", "manual"],
}


class PreCommit(Manager):
    """prek reads this file too."""

    name = "pre-commit"
    config_files: tuple[str, ...] = (PRE_COMMIT_FILE, ".pre-commit-config.yml")
    signature = r"\bprek\b|pre-commit\.com|\bpre.commit run\b"
    needs_hook_script = False

    def steps(self, origin: Origin, extras: str) -> list[Step]:
        entry = entry_for(origin, extras)
        # An earlier `init` that knew no origin wrote an entry that runs the installed copy.
        earlier = entry if _runs_installed_copy(origin) else entry_for(Origin(), "")
        is_new = read_existing(self.location, self.path) is None

        def edit(text: str) -> str:
            # In a file that has other hooks, this key would make them run on merges as well.
            if is_new:
                text = f"default_install_hook_types: {yaml_list.inline(list(HOOKS))}\n"
            if _our_hooks(yaml_list.parse(text)):
                return yaml_list.replaced(text, "repos", earlier, entry)
            return yaml_list.extended(text, ["repos"], [entry])

        addition = yaml_list.extended("", ["repos"], [entry]).removeprefix("repos:\n")
        return [edit_step(self.location, self.path, edit, addition, _remarks(origin, entry))]

    def install_commands(self) -> list[str]:
        install = "install " + " ".join(f"--hook-type {hook}" for hook in HOOKS)
        program = self._program()
        if shutil.which(program):
            return [f"{program} {install}"]
        return [f"pipx install {program}", f"{program} {install}"]

    def _program(self) -> str:
        is_only_one_here = shutil.which("prek") and not shutil.which("pre-commit")
        if self.path != PRE_COMMIT_FILE or is_only_one_here or "prek" in self.hooks.script(COMMIT):
            return "prek"
        return "pre-commit"

    def conditions(self) -> list[str]:
        ours = _our_hooks(self.config())
        stages = [str(hook.get("stages", HOOKS)) for hook in ours]
        if ours and not any(all(hook in listed for hook in HOOKS) for listed in stages):
            return ["The hook's `stages`"]
        return []


class Prek(PreCommit):
    name = "prek"
    config_files = ("prek.toml",)
    signature = r"\bprek\b"

    def steps(self, origin: Origin, extras: str) -> list[Step]:
        entry = entry_for(origin, extras)

        def edit(text: str) -> str:
            if runs_gate(text) or re.search(r"(?m)^[^#\n]*\bid *= *['\"]contextcap\b", text):
                return text
            has_tables = "[[repos.hooks]]" in text
            edited = f"{text.rstrip()}\n\n{_toml(entry, has_tables)}".lstrip("\n")
            # prek reads TOML 1.1 and Python does not, but one more of the same table is safe.
            if not re.search(r"(?m)^\[\[repos\]\]", text):
                parse_toml(edited)
            return edited

        addition = _toml(entry, has_tables=False)
        return [edit_step(self.location, self.path, edit, addition, _remarks(origin, entry))]


def _toml(entry: dict[str, Any], has_tables: bool) -> str:
    """These strings, lists and booleans are written in TOML as they are in JSON."""

    def pairs(table: dict[str, Any]) -> list[str]:
        return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]

    repo = dict(entry)
    (hook,) = repo.pop("hooks")
    lines = ["[[repos]]", *pairs(repo)]
    if has_tables or len(hook) > 2:
        lines += ["", "[[repos.hooks]]", *pairs(hook)]
    else:
        lines.append(f"hooks = [{{ {', '.join(pairs(hook))} }}]")
    return "\n".join(lines) + "\n"


def _remarks(origin: Origin, entry: dict[str, Any]) -> list[str]:
    if _runs_installed_copy(origin):
        command = entry["hooks"][0]["entry"]
        return [
            f"Everyone who commits needs the hook's program, {command}. {USE_A_REPOSITORY}",
            "pre-commit.ci cannot run such a hook: add `ci: {skip: [contextcap]}`.",
        ]
    if not origin.is_shared:
        return [f"The hook installs from {origin.address}, which other machines lack."]
    if origin.was_redacted:
        return ["The hook's URL has its credentials removed: Git or pip must supply them."]
    return []


def entry_for(origin: Origin, extras: str) -> dict[str, Any]:
    hook: dict[str, Any] = {"id": "contextcap"}
    if origin.is_repository:
        if extras:
            hook["additional_dependencies"] = [f".{extras}"]
        return {"repo": origin.address, "rev": origin.revision, "hooks": [hook]}
    hook["name"] = "contextcap"
    if _runs_installed_copy(origin):
        hook |= {"entry": _installed_command(), "language": "system"}
    else:
        dependencies = [origin.requirement(extras)]
        hook |= {"entry": _PROGRAM, "language": "python", "additional_dependencies": dependencies}
    return {"repo": "local", "hooks": [hook | _BEHAVIOUR]}


def _runs_installed_copy(origin: Origin) -> bool:
    """Whether there is nowhere to install from. A wheel's local path would fail for all others."""
    return not origin.is_shared and not origin.is_repository


def _installed_command() -> str:
    if shutil.which(_PROGRAM):
        return _PROGRAM
    for folder in (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))):
        if program := shutil.which(_PROGRAM, path=folder):
            return shlex.quote(program.replace(os.sep, "/"))
    return shlex.join(
        [sys.executable.replace(os.sep, "/"), "-m", "contextcap", "check", "--staged"]
    )


def _our_hooks(config: Any) -> list[dict[str, Any]]:
    ours = []
    for repo in mappings(setting(config, "repos")):
        for hook in mappings(repo.get("hooks")):
            has_our_id = re.match(r"contextcap(-|$)", str(hook.get("id")))
            if has_our_id or runs_gate(str(hook.get("entry"))):
                ours.append(hook)
    return ours
