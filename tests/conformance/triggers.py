"""triggers.yaml: one step of a real agent, and how much larger its next request is.

A subagent has a request of its own. That is compared with the one that it sends when its file holds
only a name, a description and one word.
"""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from conformance.scenario_files import FOLDER, Scenario
from contextcap.agents.measure.running import Turn, drive, find_program
from contextcap.agents.measure.stand_in import Call, Reply
from contextcap.agents.model import NOMINAL_CHECKOUT
from contextcap.agents.registry import AGENTS
from contextcap.documents.tokens.counter import TokenCounter
from support import Repo

RECORD = FOLDER / "observed" / "triggers.json"
TOLERANCE = 0.02

_PERMISSIONS = {
    "claude": ["--allowedTools", "Skill"],
    "copilot": ["--allow-all-tools"],
    "gemini": ["--approval-mode", "yolo"],
}
# Each agent's tool, and the name of its one argument.
_READS = {
    "claude": ("Read", "file_path"),
    "copilot": ("view", "path"),
    "gemini": ("read_file", "file_path"),
    "opencode": ("read", "filePath"),
}
_USES = {
    "claude": ("Skill", "skill"),
    "copilot": ("skill", "skill"),
    "gemini": ("activate_skill", "name"),
    "opencode": ("skill", "name"),
}
_STARTS = {"claude": ("Agent", "subagent_type"), "copilot": ("task", "agent_type")}
_BARE_SUBAGENT = "---\nname: $name\ndescription: Leads.\n---\nLead"
_TASK = {"name": "task", "description": "task", "prompt": "Go.", "run_in_background": False}


class Case(NamedTuple):
    scenario: Scenario
    kind: str
    name: str


def read_cases():
    cases = {}
    for title, fields in yaml.safe_load((FOLDER / "triggers.yaml").read_text("utf-8")).items():
        files = {path: _with_lines(text) for path, text in fields["files"].items()}
        scenario = Scenario(title, files, agents=fields["agents"])
        cases[title] = Case(scenario, fields["kind"], fields["name"])
    return cases


def _with_lines(text):
    return re.sub(r"\$lines\((\d+)\)", lambda found: "$fill(79)\n" * int(found[1]), text)


def observe(agent, case):
    """The tokens that the step added."""
    first, second = _request_sizes(agent, case, case.scenario)
    if case.kind == "subagent":
        bare = {f".claude/agents/{case.name}.md": _BARE_SUBAGENT}
        control = case.scenario._replace(files=case.scenario.files | bare)
        _, first = _request_sizes(agent, case, control)
    return second - first


def _request_sizes(agent, case, scenario):
    """Before and after the step."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root, home = Path(folder).resolve() / "repository", Path(folder).resolve() / "home"
        Repo.init(root)
        scenario.write(root)
        launcher = AGENTS[agent].launcher()
        requests = []
        for turn in _turns(agent, case, root):
            requests += drive(launcher, root, home, turn).requests
    assert len(requests) >= 2, f"{agent} did not take the step"
    count = TokenCounter("cl100k_base")
    return [count(request.text.replace(str(root), NOMINAL_CHECKOUT)) for request in requests[:2]]


def _turns(agent, case, root):
    if agent == "codex":  # It has no tool for skills, and sends one that the prompt names.
        return [Turn(prompt=f"Use {case.name}"), Turn(prompt=f"Use ${case.name}")]
    if (agent, case.kind) == ("gemini", "command"):  # Only a person can start one.
        return [Turn(prompt="Go"), Turn(prompt=f"/{case.name}")]
    if case.kind == "file":
        tool, argument = _READS[agent]
        call = Call(tool, {argument: str(root / case.name)})
    elif case.kind == "subagent":
        tool, argument = _STARTS[agent]
        call = Call(tool, _TASK | {argument: case.name})
    else:
        tool, argument = _USES[agent]
        call = Call(tool, {argument: case.name})
    turn = Turn(script=[Reply(calls=[call])], arguments=_PERMISSIONS.get(agent, []))
    if agent == "opencode":
        return [turn._replace(environment={"PATH": _path_with_ripgrep()})]
    return [turn]


def _path_with_ripgrep():
    """OpenCode lists a skill's files with it, and cannot download it here. Codex has a copy."""
    modules = Path(find_program(AGENTS["codex"].launcher())).parent.parent
    folders = [str(program.parent) for program in modules.glob("@openai/*/vendor/*/*/rg")]
    return os.pathsep.join([os.environ["PATH"], *folders])


def read_record():
    return json.loads(RECORD.read_text("utf-8")) if RECORD.exists() else {}


def replay(agent, cases, should_record):
    """Returns whether every case either matches the record or was recorded."""
    record = read_record()
    is_fine = True
    for case in cases:
        title = case.scenario.name
        sent = observe(agent, case)
        was = record.get(title, {}).get(agent, 0)
        is_same = abs(sent - was) <= TOLERANCE / 4 * sent
        print(f"{'same' if is_same else 'CHANGED':8} {agent} {title}: {sent:,} tokens", flush=True)
        if should_record:
            record.setdefault(title, {})[agent] = sent
            text = json.dumps(record, indent=1, sort_keys=True)
            RECORD.write_text(f"{text}\n", "utf-8", newline="\n")
        elif not is_same:
            is_fine = False
    return is_fine
