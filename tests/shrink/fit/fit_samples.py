"""Text of known kinds and rough sizes for the tests of `fit`."""


def prose(topic, sentences=20):
    """About 12 tokens a sentence, with no rule among them."""
    return " ".join(
        f"The {topic} table {n} holds one row for each tenant." for n in range(sentences)
    )


def section(title, sentences=20):
    return f"## {title}\n\n{prose(title.lower(), sentences)}\n\n"


def pointer(name, folder="agent-docs", topics=""):
    subject = name.replace("-", " ") if name[1:] else name.upper()
    subject += f" ({topics})" if topics else ""
    return f"When a task involves {subject}, read [{name}.md]({folder}/{name}.md)."


STEPS = "".join(
    f"{n}. Run `make release-{n}` and wait until the pipeline reports that stage {n} is green.\n"
    for n in range(1, 13)
)
PROCEDURE = f"## Releasing\n\nTo publish a release:\n\n{STEPS}\n"


def edits(plan):
    return [(edit["kind"], edit["path"]) for step in plan["steps"] for edit in step["edits"]]


def snapshot(repo):
    files = (path for path in repo.path.rglob("*") if path.is_file())
    named = ((path.relative_to(repo.path).as_posix(), path) for path in files)
    return {name: path.read_bytes() for name, path in named if not name.startswith(".git/")}
