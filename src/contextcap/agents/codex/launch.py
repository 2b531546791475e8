"""How to start Codex CLI, and to read its request."""

import json

from contextcap.agents.launcher import Invocation, Launcher, Stage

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


class CodexLauncher(Launcher):
    program = "codex"
    package = "@openai/codex"

    def prepare(self, stage: Stage) -> Invocation:
        root = json.dumps(str(stage.root), ensure_ascii=False)
        stage.write(".codex/config.toml", _USER_CONFIG.format(url=stage.url, root=root))
        arguments = ["exec", stage.prompt]
        if stage.model:
            arguments += ["--model", stage.model]
        # On Windows it asks the system for the home, whatever the environment says.
        environment = {"CODEX_HOME": str(stage.home / ".codex"), "STAND_IN_KEY": stage.key}
        return Invocation(arguments, environment)
