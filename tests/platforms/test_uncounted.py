"""What is left out of a total is never left out in silence."""

import pytest

from support import Repo

DEEP = '{"mcpServers": {"a": {"command": "a", "x": ' + "[" * 70 + "]" * 70 + "}}}"


@pytest.mark.parametrize(
    "folder",
    [
        ".claude",
        ".claude/rules",
        ".claude/rules/shared.v2",
        ".claude/skills/one",
        "pkg/.claude/rules",
        ".cursor",
        ".cursor/rules",
    ],
)
def test_a_submodule_where_an_agent_looks_gets_one_note(repo, tmp_path, folder):
    other = Repo.init(tmp_path / "other")
    other.write({"a.md": "Text."}).commit()
    repo.write({"CLAUDE.md": "Text."}).git("submodule", "add", "-q", str(other.path), folder)
    for view in ((), ("--staged",)):
        (finding,) = repo.check(*view)["findings"]
        assert (finding["rule"], finding["path"]) == ("import-local", folder)
        assert "lower bound" in finding["message"]


@pytest.mark.parametrize("name", [".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"])
@pytest.mark.parametrize("text", [DEEP, "{}" + " " * 2**22], ids=["deep", "large"])
def test_an_mcp_config_past_a_limit_fails(repo, name, text):
    assert repo.write({name: text}).findings() == [("file-unreadable", "error", name, 1)]
