import pytest

from release.observing import RELEASES, build_sample, read_yaml


@pytest.fixture(scope="session", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of one release. Every test here runs once for each."""
    return request.param


@pytest.fixture(scope="session")
def surface(release):
    return read_yaml(release / "surface.yaml")


@pytest.fixture
def sample(repo, release):
    """The release's sample repository, with its config and its MCP snapshot."""
    return build_sample(repo, release)
