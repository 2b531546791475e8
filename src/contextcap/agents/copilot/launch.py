"""How to start Copilot CLI, and to read its request."""

from contextcap.agents.launcher import Invocation, Launcher, Stage

# Away from GitHub it has no default.
_MODEL = "claude-sonnet-4.5"


class CopilotLauncher(Launcher):
    program = "copilot"
    package = "@github/copilot"

    def prepare(self, stage: Stage) -> Invocation:
        stage.write(".copilot/config.json", {"trustedFolders": [str(stage.root)]})
        environment = {
            "COPILOT_PROVIDER_BASE_URL": f"{stage.url}/v1",
            "COPILOT_PROVIDER_API_KEY": stage.key,
            "COPILOT_MODEL": stage.model or _MODEL,
            "COPILOT_OFFLINE": "true",  # No sign-in and no telemetry.
            "COPILOT_AUTO_UPDATE": "false",
        }
        return Invocation(["--prompt", stage.prompt], environment)
