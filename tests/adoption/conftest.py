import json

import pytest


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Puts an installer's record of contextcap ahead of the real one."""
    folder = tmp_path / "site" / "contextcap-1.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: contextcap\nVersion: 1\n")
    monkeypatch.syspath_prepend(folder.parent)

    def record(url, **details):
        (folder / "direct_url.json").write_text(json.dumps({"url": url, **details}))

    return record
