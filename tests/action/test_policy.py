"""The input `policy-package`."""

import sys
from importlib.util import find_spec

import pytest

from contextcap.action.policy import policies_installed


@pytest.fixture(autouse=True)
def no_index(monkeypatch, policy_wheel):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(policy_wheel.parent))


def test_a_wheel_governs_the_check_and_none_of_it_runs(hub, action, policy_wheel):
    hub.write({".contextcap.yaml": "extends: package:acme-policy/policy.yaml\n"})
    hub.write({f"tools/{policy_wheel.name}": policy_wheel.read_bytes()}).commit()
    step = action(
        *hub.propose({"CLAUDE.md": "a\n" * 6}), policy_package=f"tools/{policy_wheel.name}"
    )
    assert (step.code, "line-count" in step.log) == (1, True)
    assert not policy_wheel.with_name("ran").exists()


def test_a_package_by_name_leaves_nothing_to_import():
    with policies_installed("\n acme-policy >=1, <2 \n", sys.executable):
        assert find_spec("acme_policy").origin is None
        assert find_spec("acme_optional") is None
    assert find_spec("acme_policy") is None


def test_what_would_have_to_be_built_is_refused(hub, action, api):
    clone = hub.checkout("main")
    address = api.url.replace("//", "//me:hunter2@")
    for line in (".", "./docs", "a.tar.gz", "-e .", "gone.whl", f"git+{address}", f"a @ {address}"):
        step = action(clone, policy_package=f"acme-policy\n{line}")
        assert (step.code, "line 2 of the input `policy-package`" in step.log) == (2, True), line
        assert "hunter2" not in step.log + step.summary
    assert api.requests == []


def test_a_missing_package_is_no_pass(hub, action):
    step = action(hub.checkout("main"), policy_package="acme-policy==9")
    assert (step.code, step.outputs) == (3, {"result": "error"})
