"""How to start OpenCode, and to read its request."""

import json
import re
from typing import Any

from contextcap.agents.launcher import INDENT_AND_CHECKOUT, Invocation, Launcher, ListingForm, Stage
from contextcap.documents.data import mapping, strings
from contextcap.documents.patterns import lazy_pattern

_MODEL = "claude-sonnet-4-5"
_SETTINGS = {
    "**/opencode.{json,jsonc}": (
        "agent",
        "default_agent",
        "instructions",
        "permission",
        "skills.paths",
        "tools",
    )
}
_SUBAGENT_FIELDS = ("description", "disable", "hidden", "mode", "permission", "prompt", "tools")
# A URL is fetched, `{file:...}` and `{env:...}` are filled in, and the rest lead out of the copy.
_REACHES_OUT = lazy_pattern(r"[:\\]|^[/~]|\.\.")


class OpenCodeLauncher(Launcher):
    program = "opencode"
    package = "opencode-ai"
    settings = _SETTINGS
    acts_on = ("**/.opencode/**", "**/opencode.{json,jsonc}", "**/.env*", "**/bunfig.toml")
    own_prompt = r"(?s)\A.+?(?=You are powered by)"
    listings = (
        ListingForm(
            r"(?s)<available_skills>\n(?P<entries>.*?)</available_skills>",
            r" *<skill>\s*<name>(?P<name>.*)</name>",
            wrapper=INDENT_AND_CHECKOUT,
        ),
        ListingForm(
            r'(?s)Available agent types[^\n]*\n(?P<entries>.*)\n\{"input_schema"',
            r"(?m)^- (?P<name>[^\n]+?): ",
        ),
    )

    def prepare(self, stage: Stage) -> Invocation:
        options = {"baseURL": f"{stage.url}/v1", "apiKey": stage.key}
        config = {"provider": {"anthropic": {"options": options}}, "share": "disabled"}
        environment = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # It installs its plugin library at every first start.
        }
        model = f"anthropic/{stage.model or _MODEL}"
        # Given a title, it asks no model for one.
        return Invocation(
            ["run", "--title", "measure", "--model", model, stage.prompt], environment
        )

    def inert_value(self, key: str, value: Any) -> Any:
        if key in ("instructions", "skills.paths"):
            return [entry for entry in strings(value) if not _REACHES_OUT.search(entry)]
        if key == "agent" and isinstance(value, dict):
            value = {name: _listed_fields(mapping(fields)) for name, fields in value.items()}
        return None if _is_filled_in(value) else value


def _listed_fields(fields: dict[str, Any]) -> dict[str, Any]:
    present = [name for name in _SUBAGENT_FIELDS if name in fields]
    return {name: fields[name] for name in present if not _is_filled_in(fields[name])}


def _is_filled_in(value: object) -> bool:
    return bool(re.search(r"\{(file|env):", json.dumps(value)))


LAUNCHER = OpenCodeLauncher()
