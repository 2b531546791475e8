"""One module per agent: a repository goes in, and the items that the agent loads come out."""

from contextcap.agents.model import ON_DEMAND, STARTUP, TITLES, Item, Load

__all__ = ["ON_DEMAND", "STARTUP", "TITLES", "Item", "Load"]
