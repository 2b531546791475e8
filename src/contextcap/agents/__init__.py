"""What each agent loads: the machinery that they share, and one folder for each agent."""

from contextcap.agents.model import ON_DEMAND, STARTUP, Item, Load

__all__ = ["ON_DEMAND", "STARTUP", "Item", "Load"]
