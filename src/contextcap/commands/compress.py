"""Says a document in fewer tokens."""

import importlib.util
from typing import NamedTuple

from contextcap.commands.input_files import WorkingDirectory, repository_config
from contextcap.errors import ContextcapError
from contextcap.markdown.edit import Edit
from contextcap.repository.writing import write_all
from contextcap.shrink import compress as engine
from contextcap.shrink.compress.outcome import Outcome, advice
from contextcap.tokens.counter import TokenCounter


class MissingTiktoken(ContextcapError):
    exit_code = 4


class Compressed(NamedTuple):
    path: str
    outcome: Outcome
    tokenizer: str
    notes: list[str]
    written_to: str | None
    replaced: list[str]
    """The output, if it is not the input and held something else."""

    def json_fields(self) -> dict[str, object]:
        return self.outcome.as_json(self.tokenizer, self.notes)


def compress(
    input_file: str,
    *,
    level: str,
    output: str | None,
    tokenizer: str | None,
    directory: str | None = None,
) -> Compressed:
    here = WorkingDirectory(directory)
    document = here.open_to_rewrite(input_file)
    output_path = None
    if output is not None:
        output_path = here.find_output(output, input_file)
    repository = here.location.work_tree()
    config = repository_config(repository)
    count = TokenCounter(tokenizer or config.tokenizer)
    if count.tokenizer.endswith("_base") and importlib.util.find_spec("tiktoken") is None:
        raise MissingTiktoken("tiktoken is not installed. Install it with: pip install tiktoken")

    max_line_length = config.for_path(document.path).max_line_length
    text = engine.compress(document.text, level, count, max_line_length)
    engine.verify(document.text, text, level, count)
    outcome = Outcome(document.text, text, count(document.text), count(text), level)
    notes = advice(document, outcome, repository, count)

    replaced = []
    if output_path is not None:
        data = document.saved.with_edits([Edit(0, len(document.text), text)])
        if output_path != document.path:
            replaced = here.replaced_by_output(output_path, data)
        write_all(here.location, {output_path: data})
    return Compressed(document.path, outcome, count.tokenizer, notes, output_path, replaced)
