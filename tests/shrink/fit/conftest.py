import pytest

from support import assert_valid


@pytest.fixture
def fit(repo):
    """Writes files, runs `fit --write` on them, and gives its JSON."""

    def run(files, *flags, code=0):
        done = repo.write(files).run("fit", "--write", "--format", "json", *flags)
        assert done.code == code, done.out + done.err
        assert_valid(done.json, "fit")
        return done.json

    return run
