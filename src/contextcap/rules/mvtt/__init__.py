"""Rules about MVTT workspaces."""

from contextcap.rules.model import Rule

RULES: tuple[Rule, ...] = ()
