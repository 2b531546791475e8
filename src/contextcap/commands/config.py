"""Works out the settings that are in force."""

from typing import Any

from contextcap.cache.facts import FactCache
from contextcap.commands.surveying import locate_directory, read_chosen_config
from contextcap.config import load_config
from contextcap.config.effective import effective_settings
from contextcap.gate.session import known_names

SCHEMA_VERSION = 1


def effective_config(directory: str | None, config_file: str | None) -> dict[str, Any]:
    """As schemas/effective-config.schema.json describes it."""
    location = locate_directory(directory)
    chosen = read_chosen_config(location, config_file)
    config = load_config(location.work_tree(), FactCache(), known_names(), chosen)
    return {
        "schema_version": SCHEMA_VERSION,
        "files": [layer.name for layer in config.layers],
        "settings": [setting._asdict() for setting in effective_settings(config)],
    }
