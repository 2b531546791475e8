"""How Gemini CLI calls a hook after an edit."""

from contextcap.agents.edit_hook import EditHook


class GeminiHook(EditHook):
    settings_file = ".gemini/settings.json"
    matcher = "write_file|replace"
    event = "AfterTool"


HOOK = GeminiHook()
