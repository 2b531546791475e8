"""For agents that load instruction files with the same content once."""

from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.model import Item, distinct
from contextcap.documents import Document, Library


def without_identical_copies(items: list[Item], library: Library) -> list[Item]:
    kept = []
    seen_texts = set()
    for item in distinct(items):
        if item.kind == "instructions":
            text = library.open(item.path).text
            if text in seen_texts:
                continue
            seen_texts.add(text)
        kept.append(item)
    return kept


def explain_identical_copy(agent: Agent, document: Document) -> Iterator[str]:
    for item in agent.every_item:
        if item.kind == "instructions" and agent.library.open(item.path).text == document.text:
            yield f"It has the same text as {item.path}, which {agent.title} loads once."
