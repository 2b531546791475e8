"""What a release offered is still there. Anything may be added."""

import json
import pkgutil
import shutil
import subprocess
import sysconfig
import tomllib
from importlib.util import find_spec

from release.observing import json_fields, options, read_yaml, rule_ids
from support import PROJECT

# A better plan from `fit` may leave these lists empty. An entry that one has keeps its fields.
LISTS_THAT_FOLLOW_THE_PLAN = ("left_alone[]", "moved_constraints[]", "steps[].edits[].new_files[]")


def test_every_flag_keeps_its_spellings_and_its_value(repo, surface):
    lost = []
    for command, flags in surface["commands"].items():
        today = options(repo, command)
        for flag, accepts in flags.items():
            spellings = set(flag.split())
            matches = [takes_value for names, takes_value in today if spellings <= set(names)]
            if matches != [accepts != "switch"]:
                lost.append(f"{command} {flag}")
    assert lost == []


def test_every_choice_is_accepted(repo, surface):
    lines = []
    for command, flags in surface["commands"].items():
        for flag, accepts in flags.items():
            if isinstance(accepts, list):
                lines.extend(f"{command} {flag.split()[0]} {choice}" for choice in accepts)
    assert [line for line in lines if repo.run(*line.split(), "--help").code != 0] == []


def test_every_agent_and_tokenizer_measures(repo, surface):
    repo.write({"AGENTS.md": "Be brief.\n", "CLAUDE.md": "Be kind.\n", "GEMINI.md": "Be exact.\n"})
    for agent in surface["choices"]["--agent"]:
        assert [load["agent"] for load in repo.check("--agent", agent)["loads"]] == [agent]
    for tokenizer in surface["choices"]["--tokenizer"]:
        run = repo.run("check", "--format", "json", "--tokenizer", tokenizer)
        if tokenizer == "claude" and find_spec("ctok") is None:
            assert "[claude]" in run.err
        else:
            assert run.json["tokenizer"] == tokenizer


def test_exit_codes_mean_the_same(sample, surface):
    recorded = surface["exit_codes"]
    assert {line: sample.run(*line.split()).code for line in recorded} == recorded


def test_every_rule_id_is_listed_and_can_be_selected(repo, surface):
    assert set(surface["rules"]) <= set(rule_ids(repo))
    run = repo.run("check", "--select", ",".join(surface["rules"]))
    assert run.code == 0, run.err


def test_every_json_field_keeps_its_type(sample, surface):
    changed = []
    for line, fields in surface["json"].items():
        today = json_fields(sample.run(*line.split()).json)
        sample.git("clean", "-fdq")
        for path, types in fields.items():
            if is_in_an_emptied_list(path, today):
                continue
            if not keeps_type(types, today.get(path)):
                changed.append(f"{line}: {path} was {types}, and is {today.get(path)}")
    assert changed == []


def is_in_an_emptied_list(path, today):
    return any(path.startswith(name) and name not in today for name in LISTS_THAT_FOLLOW_THE_PLAN)


def keeps_type(recorded, today):
    if today is None:
        return False
    # A field that was only ever null in the sample shows no type to hold it to.
    return recorded == ["null"] or set(recorded) - {"null"} == set(today) - {"null"}


def test_every_hook_finds_what_it_found(sample, surface):
    entries = {hook["id"]: hook["entry"] for hook in read_yaml(PROJECT / ".pre-commit-hooks.yaml")}
    for hook_id, recorded in surface["hooks"].items():
        assert entries.get(hook_id) == recorded["entry"]
        program = shutil.which(recorded["entry"], path=sysconfig.get_path("scripts"))
        command = [program, "--format", "json"]
        done = subprocess.run(command, cwd=sample.path, capture_output=True, check=False)
        assert done.returncode == recorded["exit_code"], done.stderr
        found = {finding["rule"] for finding in json.loads(done.stdout)["findings"]}
        assert set(recorded["finds"]) <= found, hook_id


def test_every_console_script_is_installed(surface):
    scripts = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]
    for name in surface["console_scripts"]:
        assert callable(pkgutil.resolve_name(scripts[name]))


def test_every_public_function_can_be_imported(surface):
    for name in surface["functions"]:
        assert callable(pkgutil.resolve_name(name))


def test_the_action_keeps_its_inputs_defaults_and_outputs(surface):
    action = read_yaml(PROJECT / "action.yml")
    recorded = surface["action"]
    defaults = {name: details.get("default") for name, details in action["inputs"].items()}
    assert recorded["inputs"].items() <= defaults.items()
    assert set(recorded["outputs"]) <= set(action["outputs"])

    required = {name for name, details in action["inputs"].items() if details.get("required")}
    assert required == set()
