"""What each agent loads: the machinery that they share, and one folder for each agent."""

__all__ = ["ON_DEMAND", "STARTUP", "Item", "Load"]

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.agents.model import ON_DEMAND, STARTUP, Item, Load
else:

    def __getattr__(name: str) -> object:
        """Imports the model on first use: `agent-hook` mostly needs only `edit_hook`."""
        if name not in __all__:
            raise AttributeError(f"module 'contextcap.agents' has no attribute {name!r}")
        from contextcap.agents import model

        return getattr(model, name)
