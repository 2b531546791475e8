"""How to start Codex CLI, and to read its request."""

import json

from contextcap.agents.launcher import Invocation, Launcher, ListingForm, Stage

_USER_CONFIG = """\
model_provider = "stand-in"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.stand-in]
name = "stand-in"
base_url = "{url}/v1"
env_key = "STAND_IN_KEY"
wire_api = "responses"

[projects.{root}]
trust_level = "trusted"
"""

_SETTINGS = {
    "**/.codex/config.toml": (
        "developer_instructions",
        "features.omit_skill_descriptions",
        "model",
        "model_context_window",
        "project_doc_fallback_filenames",
        "project_doc_max_bytes",
        "skills.include_instructions",
        "skills.max_context_tokens",
    ),
    "**/.codex/agents/**/*.toml": (
        "name",
        "description",
        "developer_instructions",
        "model",
        "model_reasoning_effort",
    ),
    "**/agents/openai.yaml": ("policy.allow_implicit_invocation",),
}


class CodexLauncher(Launcher):
    program = "codex"
    package = "@openai/codex"
    settings = _SETTINGS
    acts_on = ("**/.codex/**", "**/.codex-plugin/**", "**/.agents/**", "**/.env")
    listings = (
        ListingForm(
            r"(?s)### Available skills\n(?P<entries>.*?)(### How to|</skills_instructions>)",
            r"(?m)^- (?P<name>[^\n]+?): ",
        ),
        # In a tool's schema, so each line break is spelled as in JSON.
        ListingForm(
            r'Available roles:(?P<entries>(\\.|[^"\\])*+)',
            r"\\n(?P<name>[\w -]+): \{",
            ending=r"\n}",
        ),
    )

    def prepare(self, stage: Stage) -> Invocation:
        root = json.dumps(str(stage.root), ensure_ascii=False)
        stage.write(".codex/config.toml", _USER_CONFIG.format(url=stage.url, root=root))
        arguments = ["exec", stage.prompt]
        if stage.model:
            arguments += ["--model", stage.model]
        # On Windows it asks the system for the home, whatever the environment says.
        environment = {"CODEX_HOME": str(stage.home / ".codex"), "STAND_IN_KEY": stage.key}
        return Invocation(arguments, environment)
