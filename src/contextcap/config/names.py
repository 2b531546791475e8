"""The part of the config that agents and rules declare."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from contextcap.config.schema import load_schema
from contextcap.config.settings import Config


class Limit(NamedTuple):
    """One of an agent's own limits, which the config can set for another version."""

    default: int | Callable[[Config], int]
    description: str = ""
    """For the schema. It must state the default where that is a function."""
    minimum: int = 1

    def default_for(self, config: Config) -> int:
        if callable(self.default):
            return self.default(config)
        return self.default

    def schema(self) -> dict[str, Any]:
        description = self.description
        if not callable(self.default) and "Default" not in description:
            description = f"{description} Default: {self.default}.".lstrip()
        return {"description": description, "type": "integer", "minimum": self.minimum}


class KnownNames(NamedTuple):
    rules: Collection[str]
    agents: Mapping[str, Mapping[str, Limit]]
    """Each agent's limits."""

    def config_schema(self) -> dict[str, Any]:
        """The shipped schema, with the agents that are registered now."""
        limits_by_agent = {}
        for agent, limits in self.agents.items():
            if limits:
                limits_by_agent[agent] = {
                    "type": "object",
                    "additionalProperties": False,
                    "properties": {name: limit.schema() for name, limit in limits.items()},
                }
        schema = load_schema("config")
        schema["properties"]["agents"]["items"]["enum"] = list(self.agents)
        schema["properties"]["limits"]["properties"] = limits_by_agent
        return schema
