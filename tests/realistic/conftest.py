"""What the tests on ../shared guard, on input of our own, so that it runs everywhere."""

import os

import pytest

from realistic.monorepo import write_monorepo


@pytest.fixture
def monorepo(repo):
    if os.name == "nt":
        pytest.skip("needs POSIX symlinks")
    return write_monorepo(repo)
