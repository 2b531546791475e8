import pytest

from support import assert_valid


def _validated(repo, command, arguments, cwd):
    run = repo.run(command, "--format", "json", *arguments, cwd=cwd)
    assert (run.code, run.err) == (0, "")
    assert_valid(run.json, command)
    return run.json


@pytest.fixture
def report(repo):
    """The JSON report, checked against its schema."""
    return lambda *arguments, of=repo, cwd=".": _validated(of, "report", arguments, cwd)


@pytest.fixture
def why(repo):
    """The JSON of `why`, checked against its schema, with the agents by name."""

    def ask(*arguments, of=repo, cwd="."):
        answer = _validated(of, "why", arguments, cwd)
        return answer | {one["agent"]: one for one in answer["agents"]}

    return ask
