import pytest

from mvtt.building import Workspace


@pytest.fixture
def workspace(repo):
    """A registry with no knowledge, and nothing else."""
    return Workspace(repo).register()
