"""How to start Claude Code, and to read its request."""

from pathlib import Path

from contextcap.agents.launcher import Invocation, Launcher, ListingForm, Stage

_SETTINGS = {
    "**/.claude/settings{,.local}.json": (
        "claudeMdExcludes",
        "disableWorkflows",
        "enableWorkflows",
        "env.ANTHROPIC_DEFAULT_FABLE_MODEL",
        "env.ANTHROPIC_DEFAULT_HAIKU_MODEL",
        "env.ANTHROPIC_DEFAULT_OPUS_MODEL",
        "env.ANTHROPIC_DEFAULT_SONNET_MODEL",
        "env.ANTHROPIC_MODEL",
        "env.CLAUDE_CODE_DISABLE_1M_CONTEXT",
        "env.CLAUDE_CODE_MAX_CONTEXT_TOKENS",
        "env.SLASH_COMMAND_TOOL_CHAR_BUDGET",
        "language",
        "model",
        "outputStyle",
        "permissions.deny",
        "skillListingBudgetFraction",
        "skillListingMaxDescChars",
        "skillOverrides",
    )
}
_ENTRY = r"(?m)^- (?P<name>[^\n]+?)( \([^\n()]*\))?(: |:?$)"


class ClaudeLauncher(Launcher):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    settings = _SETTINGS
    has_strict_json = True
    acts_on = ("**/.claude/**", "**/.claude-plugin/**", "**/.mcp.json", "**/.lsp.json")
    only_lists = ("**/.claude/workflows/*.js",)
    only_lists_in_plugin = ("**/workflows/*.js",)
    ambient = r"(?s)# gitStatus\n.*?(?=</system-reminder>)"
    ambient_name = "Git status"
    listings = (
        ListingForm(
            r"(?s)Available agent types for [^\n]*\n(?P<entries>.*?\n)\nWhen you launch", _ENTRY
        ),
        ListingForm(
            r"(?s)The following skills are available[^\n]*\n\n"
            r"(?P<entries>.*?)(\n\nToday's date|\n</system-reminder>|\Z)",
            _ENTRY,
        ),
    )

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
        plugin = stage.plugin
        if plugin and not plugin.is_collection:
            return Invocation(arguments, environment, plugin.commands("install"))
        if plugin:
            _copy_skills(plugin.folder, stage)
        return Invocation(arguments, environment)


def _copy_skills(collection: Path, stage: Stage) -> None:
    """Puts each skill among the user's own, as an installer of skills does."""
    files = set(collection.rglob("SKILL.md"))
    for file in sorted(files):
        if files.isdisjoint(folder / file.name for folder in file.parent.parents):
            text = file.read_text("utf-8", "replace")
            stage.write(f".claude/skills/{file.parent.name}/{file.name}", text)


LAUNCHER = ClaudeLauncher()
