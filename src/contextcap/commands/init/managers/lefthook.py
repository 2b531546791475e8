"""Adds the gate to lefthook's config, in YAML, TOML or JSON."""

import json
import shutil
from typing import Any

from contextcap.commands.init import json_list, yaml_list
from contextcap.commands.init.files import Step, edit_step, runs_gate
from contextcap.commands.init.hook_script import COMMAND
from contextcap.commands.init.managers.base import HOOKS, Manager
from contextcap.commands.init.managers.folder import package_json
from contextcap.commands.init.origin import Origin
from contextcap.documents.data import setting

_JOB = {"name": "contextcap", "run": COMMAND}
_COMMANDS = {"contextcap": {"run": COMMAND}}


class Lefthook(Manager):
    name = "lefthook"
    config_files = tuple(
        f"{stem}.{extension}"
        for extension in ("yml", "yaml", "json", "jsonc", "toml")
        for stem in ("lefthook", ".lefthook", ".config/lefthook")
    )
    signature = r"\blefthook\b"

    def steps(self, origin: Origin, extras: str) -> list[Step]:
        config = self.config()
        addition = ""
        for hook in HOOKS:
            if not _has_gate(config, hook):
                addition = self._with_gate(addition, config, hook)
        return [edit_step(self.location, self.path, self._edit, addition)]

    def _edit(self, text: str) -> str:
        config = self.parse(text)
        for hook in HOOKS:
            if not _has_gate(config, hook):
                text = self._with_gate(text, config, hook)
        self.parse(text)  # TOML cannot add to a table that is written on one line.
        return text

    def _with_gate(self, text: str, config: Any, hook: str) -> str:
        uses_jobs = _uses_jobs(config, hook)
        if self.path.endswith(".toml"):
            table = f"[{hook}.commands.contextcap]"
            if uses_jobs:
                table = f'[[{hook}.jobs]]\nname = "contextcap"'
            return f'{text.rstrip()}\n\n{table}\nrun = "{COMMAND}"\n'.lstrip("\n")
        if self.path.endswith((".json", ".jsonc")):
            return json_list.appended(text, (hook, "jobs"), _JOB)
        if uses_jobs:
            return yaml_list.extended(text, (hook, "jobs"), [_JOB])
        return yaml_list.extended(text, (hook, "commands"), _COMMANDS)

    def install_commands(self) -> list[str]:
        is_from_npm = setting(package_json(self.location), "devDependencies", "lefthook")
        if is_from_npm and not shutil.which("lefthook"):
            return ["npx lefthook install"]
        return ["lefthook install"]

    def conditions(self) -> list[str]:
        config = self.config()
        keys = [(hook, key) for hook in HOOKS for key in ("skip", "only", "files")]
        return [f"`{hook}.{key}`" for hook, key in keys if setting(config, hook, key)]


def _has_gate(config: Any, hook: str) -> bool:
    return runs_gate(json.dumps(setting(config, hook), default=str, indent=0, skipkeys=True))


def _uses_jobs(config: Any, hook: str) -> bool:
    """Whether this hook, or else the file, lists `jobs`. Every version knows `commands`."""
    if setting(config, hook, "jobs") or setting(config, hook, "commands"):
        return bool(setting(config, hook, "jobs"))
    return isinstance(config, dict) and any(setting(config, name, "jobs") for name in config)
