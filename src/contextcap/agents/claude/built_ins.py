"""The skills and subagents that Claude Code lists of its own accord, as measured in 2.1.358."""

from typing import NamedTuple


class Size(NamedTuple):
    characters: int
    tokens: int


SKILLS = {
    "claude-api": Size(1187, 326),
    "code-review": Size(1076, 258),
    "dataviz": Size(1448, 328),
    "fewer-permission-prompts": Size(192, 39),
    "init": Size(68, 16),
    "keybindings-help": Size(249, 57),
    "loop": Size(345, 91),
    "plugin-authoring": Size(276, 67),
    "run": Size(369, 82),
    "security-review": Size(91, 17),
    "simplify": Size(189, 42),
    "update-config": Size(708, 152),
    "workflow-authoring": Size(253, 50),
}
YIELDING_CHARACTERS = 134
"""The descriptions of `init` and `security-review`, which an overflow drops before any other."""
SUBAGENT_TOKENS = {
    "claude": 33,
    "Explore": 111,
    "general-purpose": 61,
    "Plan": 71,
    "statusline-setup": 26,
}
OUTPUT_STYLE_TOKENS = {"Concise": 324, "Explanatory": 213, "Learning": 1008, "Proactive": 285}
