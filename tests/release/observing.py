"""Looks at contextcap from outside, in the same way for a release and for today's code."""

import json
import re
from collections import defaultdict
from pathlib import Path

import yaml

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.yaml"))

CONFIG = ".contextcap.yaml"
BASELINE = ".contextcap-baseline.json"
SNAPSHOT = ".contextcap-mcp.json"

# These price what an agent sends, so their figures and their largest file follow the agent.
RULES_ABOUT_TOTALS = (
    "startup-budget",
    "startup-growth",
    "listing-overflow",
    "mcp-budget",
    "trigger-budget",
    "plugin-budget",
)

JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}


def read_yaml(path):
    return yaml.load(path.read_text("utf-8"), yaml.CSafeLoader)


def build_sample(repo, release):
    """Two commits, of which the second adds an import, so that there is growth to report."""
    files = read_yaml(release / "repository.yaml")
    repo.write(files)
    repo.write({CONFIG: (release / "config.yaml").read_bytes()})
    repo.write({SNAPSHOT: (release / "mcp-snapshot.json").read_bytes()})
    repo.write({"CLAUDE.md": files["CLAUDE.md"].replace("@AGENTS.md\n", "")}).commit()
    repo.write(files).commit()
    return repo


def record_servers(repo):
    """From the saved replies, so that no server starts."""
    for reply in sorted((repo.path / "replies").iterdir()):
        run = repo.run("mcp", "snapshot", reply.stem, "--from", reply)
        assert run.code == 0, run.err


def options(repo, command):
    """Each option in the command's help, as its spellings and whether it takes a value."""
    run = repo.run(*command.split(), "--help")
    assert run.code == 0, run.err
    found = []
    for usage in re.findall(r"^  (-\S+(?: \S+)*)", run.out, re.MULTILINE):
        spellings = re.findall(r"(?:^|, )(-[\w-]+)", usage)
        takes_value = re.search(r"\w [A-Z{]", usage) is not None
        found.append((spellings, takes_value))
    return found


def subcommands(repo, *parents):
    """argparse indents commands by four. The grouped overview has lines with a whole sentence."""
    text = repo.run(*parents, "--help").out
    names = re.findall(r"^    (\w[\w-]*)", text, re.MULTILINE)
    if names or parents:
        return names
    return re.findall(r"^  ([a-z][a-z-]*)  +[A-Z].*\.$", text, re.MULTILINE)


def rule_ids(repo):
    return re.findall(r"^[a-z]+(?:-[a-z]+)+", repo.run("rule").out, re.MULTILINE)


def json_fields(value):
    """The types of every field, by a path such as `loads[].items[].tokens`."""
    types = defaultdict(set)
    pending = list(value.items())
    while pending:
        path, field = pending.pop()
        types[path].add(JSON_TYPES[type(field)])
        if isinstance(field, dict):
            pending.extend((f"{path}.{key}", child) for key, child in field.items())
        elif isinstance(field, list):
            pending.extend((f"{path}[]", child) for child in field)
    return {path: sorted(types[path]) for path in sorted(types)}


def findings(report):
    """The severity of each "rule path". Findings come worst first, and the worst is kept."""
    severities = {}
    for finding in report["findings"]:
        name = finding["rule"]
        if name not in RULES_ABOUT_TOTALS:
            name += f" {finding['path']}"
        severities.setdefault(name, finding["severity"])
    return severities


def config_keys(config, prefix=""):
    """The dotted path of every value, such as `overrides.0.max_lines`."""
    keys = []
    for key, value in config.items():
        if key == "overrides":
            value = dict(enumerate(value))
        if isinstance(value, dict):
            keys.extend(config_keys(value, f"{prefix}{key}."))
        else:
            keys.append(f"{prefix}{key}")
    return keys


def config_without(release, dotted_key):
    config = read_yaml(release / "config.yaml")
    *parents, last = dotted_key.split(".")
    table = config
    for parent in parents:
        if isinstance(table, list):
            parent = int(parent)
        table = table[parent]
    del table[last]
    return json.dumps(config)
