"""How to start Claude Code, and to read its request."""

from contextcap.agents.launcher import Invocation, Launcher, Stage


class ClaudeLauncher(Launcher):
    program = "claude"
    package = "@anthropic-ai/claude-code"

    def prepare(self, stage: Stage) -> Invocation:
        trusted = {stage.root.as_posix(): {"hasTrustDialogAccepted": True}}
        stage.write(".claude.json", {"projects": trusted})
        arguments = ["--print", stage.prompt]
        if stage.model:
            arguments += ["--model", stage.model]
        environment = {
            "ANTHROPIC_BASE_URL": stage.url,
            "ANTHROPIC_API_KEY": stage.key,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        return Invocation(arguments, environment)
