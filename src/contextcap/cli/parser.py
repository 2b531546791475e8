"""A command's parser, which looks up the names in its help only when that is asked for."""

import argparse

from contextcap.wording import listed


class Parser(argparse.ArgumentParser):
    """Help may hold `{agents}` and `{tokenizers}`. A cached run must not import the registries."""

    def format_help(self) -> str:
        names = _registered_names()
        for action in self._actions:
            for placeholder, text in names.items():
                if action.help:
                    action.help = action.help.replace(placeholder, text)
        return super().format_help()


class FixedWidthHelp(argparse.HelpFormatter):
    """With a fixed width, argparse does not import shutil to measure the terminal."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=88)


def _registered_names() -> dict[str, str]:
    from contextcap.agents.registry import AGENTS
    from contextcap.tokens.counter import TOKENIZERS

    default, *others = TOKENIZERS
    return {
        "{agents}": listed(AGENTS, "or"),
        "{tokenizers}": listed([f"{default} (default)", *others], "or"),
    }
