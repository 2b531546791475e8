"""How to start Gemini CLI, and to read its request."""

from contextcap.agents.launcher import Invocation, Launcher, Stage

# With no model named, it first asks a model to choose one.
_MODEL = "gemini-3-pro-preview"

_USER_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


class GeminiLauncher(Launcher):
    program = "gemini"
    package = "@google/gemini-cli"

    def prepare(self, stage: Stage) -> Invocation:
        stage.write(".gemini/settings.json", _USER_SETTINGS)
        stage.write(".gemini/trustedFolders.json", {str(stage.root): "TRUST_FOLDER"})
        environment = {
            "GOOGLE_GEMINI_BASE_URL": stage.url,
            "GEMINI_API_KEY": stage.key,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_FORCE_FILE_STORAGE": "true",  # Instead of the system's keychain.
        }
        return Invocation(["--model", stage.model or _MODEL, "--prompt", stage.prompt], environment)
