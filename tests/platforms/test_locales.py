"""The locale changes no verdict, and no name that is written."""

import os
import shutil
import subprocess
import sys

import pytest

from support import Repo, unavailable, words

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="elsewhere Python spells file names in UTF-8 in every locale"
)

NO_UTF_8 = {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
FILES = {
    ".claude/rules/règles.md": words(7400),
    "語/CLAUDE.md": "@é.md\r\n",
    "語/é.md": "# Été\n\nText.\n\n## Hiver\n\nMore text.\n",
}


@pytest.fixture(scope="module", params=["ascii", "iso8859-1"])
def locale(request, tmp_path_factory):
    variables = NO_UTF_8 | {"LC_ALL": "C"}
    if request.param != "ascii":
        folder = tmp_path_factory.mktemp("locales")
        if shutil.which("localedef"):
            command = ["localedef", "-i", "POSIX", "-f", "ISO-8859-1", folder / "latin"]
            subprocess.run(command, capture_output=True, check=False)
        variables |= {"LOCPATH": str(folder), "LC_ALL": "latin"}
    probe = [sys.executable, "-c", "import sys; print(sys.getfilesystemencoding())"]
    encoding = subprocess.check_output(probe, env=os.environ | variables, text=True).strip()
    if encoding != request.param:
        unavailable("needs glibc's localedef and its sources (Debian has them in `locales`)")
    return variables


def test_a_check_is_the_same(locale, tmp_path):
    repo = Repo.init(tmp_path / "dépôt").write(FILES).link("AGENTS.md", "語/é.md")
    repo.commit()
    expected = repo.check("語")
    assert "file-budget" in [finding["rule"] for finding in expected["findings"]]
    run = repo.spawn("check", "語", "--format=json", "--no-cache", env=locale)
    assert (run.code, run.json) == (1, expected)
    shutil.rmtree(repo.path / ".git")
    assert repo.spawn("check", "--format=json", "--no-cache", env=locale).json == repo.check()


def test_typed_and_written_names_are_the_same(locale, repo):
    repo.write(FILES)
    why = ("why", "語/é.md", "--format=json")
    assert repo.spawn(*why, env=locale).json == repo.run(*why).json
    run = repo.spawn("extract", "-i", "語/é.md", "-d", "détails", "-o", "語/é.md", env=locale)
    assert run.code == 0, run.err
    assert "détails/" in repo.read("語/é.md")
    assert any("More text." in file.read_text("utf-8") for file in repo.path.glob("détails/*"))
