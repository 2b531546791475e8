import pytest


@pytest.fixture
def fit(repo):
    """Writes files, runs `fit --write` on them, and gives its JSON."""

    def run(files, *flags, code=0):
        done = repo.write(files).run("fit", "--write", "--format", "json", *flags)
        assert done.code == code, done.out + done.err
        return done.json

    return run
