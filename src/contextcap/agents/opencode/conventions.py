"""Which names OpenCode shares. It has no hooks in its settings."""

from contextcap.agents.conventions import Conventions, Namespace, Shelf
from contextcap.agents.opencode.skills import SKILL_FOLDERS

# Which of two skills it keeps follows no order of their paths.
_SHELVES = tuple(Shelf(folder, "skill", depth=3) for folder in reversed(SKILL_FOLDERS))

CONVENTIONS = Conventions(namespaces=(Namespace(_SHELVES, is_ordered=False),))
