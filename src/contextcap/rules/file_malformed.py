import contextlib
import itertools
import re
from collections.abc import Iterator

from contextcap.documents import Document
from contextcap.documents.patterns import lazy_pattern
from contextcap.documents.text import REPLACEMENT, UTF_8, Decoded, decode
from contextcap.errors import UnreadableFile
from contextcap.rules.agent_notes import faults
from contextcap.rules.rule import WARNING, Anchor, Context, Finding, Rule

DOCUMENTATION = """\
An agent will not read the file as its author meant it:

- It is not UTF-8. Save it as UTF-8, which is how it is counted; no command rewrites a file with bad
  bytes.
- It holds merge-conflict markers.
- It is a settings file, manifest, marketplace or Gemini command that does not parse, or a
  marketplace without a list of plugins.
- A setting has the wrong type. Claude then ignores the whole file, and Codex and OpenCode do not
  start.
"""

_CONFLICT = lazy_pattern(r"^(<{7} |={7}[ \t]*$|>{7} )", re.MULTILINE)


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for fault, agents in faults(survey, "malformed"):
        advice = fault.advice or "Fix it; until then its settings are not applied."
        yield Finding(
            WARNING, fault.path, fault.line, f"{fault.path} {fault.cause}", advice, agents=agents
        )
    # Other linked documents may be data or a manual, in an encoding of their own.
    linked = {path: one.document for path, one in survey.linked.items() if one.is_named_at_startup}
    documents = survey.documents | survey.plugin_prompts | linked
    for path, agents in survey.parsed_settings().items():
        if path not in documents:
            with contextlib.suppress(UnreadableFile):  # Other rules report that.
                yield from _wrong_encoding(path, decode(survey.repository.read(path)), agents)
    for path, document in documents.items():
        agents = survey.agents_loading(path)
        yield from _wrong_encoding(path, document.decoded, agents)
        if "<<<<<<< " in document.text and (line := _conflict_line(document)):
            message = f"{path} holds merge-conflict markers, so an agent reads both sides"
            yield Finding(
                WARNING, path, line, message, "Finish the merge.", agents=agents, subject="conflict"
            )


def _wrong_encoding(path: str, decoded: Decoded, agents: tuple[str, ...]) -> Iterator[Finding]:
    if decoded.encoding == UTF_8 and not decoded.is_lossy:
        return
    line = 1
    problem = "is UTF-16"
    if decoded.encoding == UTF_8:
        line += decoded.text.count("\n", 0, decoded.text.index(REPLACEMENT))
        problem = f"is not valid UTF-8, first on line {line}"
    message = f"{path} {problem}; agents read UTF-8, and will see garbled text"
    yield Finding(
        WARNING,
        path,
        Anchor(line),
        message,
        "Save it as UTF-8.",
        agents=agents,
        subject="encoding",
    )


def _conflict_line(document: Document) -> int | None:
    in_code = {line for block in document.tree.of_kind("code") for line in block.lines}
    markers = [(n, line[0]) for n, line in enumerate(document.lines, 1) if _CONFLICT.match(line)]
    for (number, first), (_, second) in itertools.pairwise(markers):
        if (first, second) == ("<", "=") and number not in in_code:
            return number
    return None


RULE = Rule(
    id="file-malformed",
    summary="A context file is wrongly encoded or half merged, or a settings file does not parse.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
