"""One line that tells an agent what some blocks cover, and so when to open them."""

import re
from collections.abc import Iterable, Sequence

from contextcap.markdown.headings import heading_title, plain_text
from contextcap.markdown.mentions import without_imports
from contextcap.markdown.tree import Block, Structure

MAX_CHARACTERS = 120
_MAX_TOPIC_CHARACTERS = 48
_MAX_TERMS = 40
_BOLD_LABEL = re.compile(r"\*\*(?=\S)([^*\n]{2,100})\*\*")
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|\[[ xX]\])\s+")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?](?=\s|$)|[。！？]")
_TERM_END = re.compile(r": |：| [-–—→] | \(|（|[.;] |。")
_COMMENT = re.compile(r"(?:#+|//) (\w[^#]*)")
_TELLING_CODE = re.compile(r"(?!import |from )[\w.$/]")
_LEADING_MARKS = re.compile(r"^[^\w`(.$/@\"'“]+")


def summary(structure: Structure, blocks: Sequence[Block]) -> str:
    """Subheadings or bold labels where there are several, then the opening sentence, then terms."""
    opening = _opening(structure, blocks)
    topics = _topics(structure, blocks)
    if len(topics) > 1:
        unsaid = [topic for topic in topics if topic not in opening]
        fits = len(opening) + len(", ".join(unsaid)) < MAX_CHARACTERS - 2
        parts = [opening, ", ".join(unsaid)] if fits else [topic_list(topics)]
    elif len(opening) > _MAX_TOPIC_CHARACTERS:
        parts = [opening]
    else:
        lead = opening or "".join(topics)
        terms = (term for term in _terms(structure, blocks) if term not in lead)
        parts = [lead, topic_list(terms, MAX_CHARACTERS - len(lead) - 2)]
    text = "; ".join(filter(None, parts))
    return label(shortened(text, MAX_CHARACTERS))


def label(text: str) -> str:
    """Plain text that cannot import a file, open a block or break an index line."""
    return without_imports(_LEADING_MARKS.sub("", text).replace("|", "/"))


def topic_list(topics: Iterable[str], room: int = MAX_CHARACTERS) -> str:
    """As many as fit."""
    text = ""
    for topic in dict.fromkeys(filter(None, topics)):
        if len(text) + len(topic) + len(", , ...") > room:
            return f"{text}, ..." if text and not text.endswith("...") else text
        text += f", {topic}" if text else topic
    return text


def shortened(text: str, width: int) -> str:
    """Cut between words, and never inside a code span."""
    if len(text) <= width:
        return text
    kept = text[: width - 3]
    if " " in kept[width // 2 :]:
        kept = kept.rpartition(" ")[0]
    if kept.count("`") % 2:
        kept = kept.rpartition("`")[0] or f"{kept}`"
    return kept.rstrip(" ,;:(") + "..."


def bold_label(structure: Structure, block: Block) -> str:
    """The bold words that open a paragraph, which authors use as a minor heading."""
    found = _BOLD_LABEL.match(structure.source(block)) if block.kind == "paragraph" else None
    return plain_text(f"**{found[1].strip()}**").rstrip(":：. ") if found else ""


def _topic(text: str) -> str:
    text = _LEADING_MARKS.sub("", _NUMBERING.sub("", text))
    ends = (end.start() for end in _TERM_END.finditer(text, 3, 2 * _MAX_TOPIC_CHARACTERS))
    is_numbered = re.match(r"(?i)(?:step|phase|q)\b ?\d*: ", text)
    end = next((end for end in ends if text.count("`", 0, end) % 2 == 0), None)
    text = text[is_numbered.end() :] if is_numbered else text[:end]
    return shortened(text.rstrip(":：.。 "), _MAX_TOPIC_CHARACTERS)


def _topics(structure: Structure, blocks: Sequence[Block]) -> list[str]:
    headings = [block for block in blocks if block.kind == "heading"]
    top = min((block.detail for block in headings), default="")
    if sum(block.detail == top for block in headings) > 1:
        headings = [block for block in headings if block.detail == top]
    titles = [heading_title(structure.source(block)) for block in headings[:_MAX_TERMS]]
    if len(titles) < 2:
        titles += [bold_label(structure, block) for block in blocks]
    return list(dict.fromkeys(filter(None, map(_topic, titles))))


def _opening(structure: Structure, blocks: Sequence[Block]) -> str:
    """The first sentence, if prose comes before any subheading or list."""
    for block in blocks:
        if block.kind in ("heading", "list", "table"):
            break
        if block.kind in ("paragraph", "quote") and (text := plain_text(structure.source(block))):
            ends = (end.end() for end in _SENTENCE_END.finditer(text, 0, 2 * MAX_CHARACTERS))
            end = next((end for end in ends if text.count("`", 0, end) % 2 == 0), None)
            return text[:end].rstrip(":：.。")
    return ""


def _terms(structure: Structure, blocks: Sequence[Block]) -> list[str]:
    """How list items and table rows begin or, failing that, code and HTML."""
    terms: list[str] = []
    others: list[str] = []
    for block in blocks[:_MAX_TERMS]:
        lines = structure.source(block).split("\n")[:_MAX_TERMS]
        if block.kind in ("list", "item"):
            items = block.children[:_MAX_TERMS] if block.kind == "list" else [block]
            terms += [plain_text(structure.source(item).partition("\n")[0]) for item in items]
        elif block.kind == "table":
            terms += [plain_text(row.strip("| ").partition("|")[0]) for row in lines[2:]]
        elif block.kind == "code":
            others += _code_terms(lines)
        elif block.kind == "html" and not lines[0].lstrip().startswith("<!--"):
            others.append(plain_text(re.sub(r"<[^<>]*+>", "", " ".join(lines)).strip()))
    return [_topic(term) for term in terms or others]


def _code_terms(lines: list[str]) -> list[str]:
    """Its comments, which say what the commands are for, or else its first lines."""
    code = [line.strip() for line in lines if not line.lstrip().startswith(("```", "~~~"))]
    code = [line.replace("`", "") for line in code]
    if comments := [found[1] for line in code if (found := _COMMENT.fullmatch(line))]:
        return comments
    telling = (line.partition(" #")[0] for line in code if _TELLING_CODE.match(line))
    return [f"`{' '.join(line.split())}`" for line in telling]
