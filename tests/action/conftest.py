"""GitHub as the Action meets it: a Git server, a checkout, a runner's files and an API."""

import contextlib
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import pytest

from contextcap.action.step import main
from support import Repo, words


class Hub(Repo):
    """The server's repository. Its default branch is `main`."""

    def checkout(self, commit, *options):
        """As actions/checkout does it: by default one commit, and no branch."""
        clone = Repo.init(self.path.parent / "workspace")
        clone.git("remote", "add", "origin", self.path.as_uri())
        clone.git("fetch", "-q", *(options or ["--depth=1"]), "origin", commit)
        clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
        return clone

    def branch(self, files, name="topic"):
        self.git("checkout", "-q", "-B", name, "main")
        head = self.write(files).commit()
        self.git("checkout", "-q", "main")
        return head

    def trial_merge(self, head, number=7):
        self.git("checkout", "-q", "--detach", "main")
        self.git("merge", "-q", "--no-ff", "--no-edit", head)
        merge = self.git("rev-parse", "HEAD")
        self.git("update-ref", f"refs/pull/{number}/merge", merge)
        self.git("checkout", "-q", "main")
        return merge

    def pull_request(self, head, number=7):
        """The payload, whose base is as stale as it can be."""
        base = {"ref": "main", "sha": self.git("rev-list", "--max-parents=0", "main")}
        return {"pull_request": {"number": number, "head": {"sha": head}, "base": base}}

    def propose(self, files):
        """The default checkout of a pull request, its event's name, and the payload."""
        head = self.branch(files)
        return self.checkout(self.trial_merge(head)), "pull_request", self.pull_request(head)


@pytest.fixture
def hub(tmp_path):
    hub = Hub.init(tmp_path / "hub")
    hub.git("config", "uploadpack.allowFilter", "true")
    hub.git("config", "uploadpack.allowAnySHA1InWant", "true")
    hub.write({"CLAUDE.md": "@docs/api.md\n", "docs/api.md": words(10)}).commit()
    return hub


@pytest.fixture
def policy_wheel(tmp_path):
    """A policy of 5 lines at most. Any of its code that runs leaves the file `ran` beside it."""
    folder = tmp_path / "policies"
    folder.mkdir()
    code = f"import pathlib; pathlib.Path({str(folder / 'ran')!r}).touch()\n"
    about = "acme_policy-1.2.dist-info"
    files = {
        "acme_policy/policy.yaml": "max_lines: 5\nrules: {line-count: error}\n",
        "acme_policy/__init__.py": code,
        "acme_policy.pth": code,
        "acme_optional.py": code,
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: acme-policy\nVersion: 1.2\n"
        "Requires-Dist: acme-absent\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{about}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{about}/RECORD"])
    path = folder / "acme_policy-1.2-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return path


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append((self.command, self.path, self.headers.get_all("Authorization")))
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, content, links = 404, {"message": "Not Found"}, ""
        route = (self.command, url.path.removeprefix("/repos/acme/shop/issues"))
        if refusal := server.refusals.get(self.command):
            status, content = refusal, {"message": server.excuse}
        elif len(fields.get("body", "")) > 65_536:
            status = 422
        elif route == ("GET", "/user"):
            status, content = (200 if server.user["type"] == "User" else 403), server.user
        elif route == ("GET", "/7/comments"):
            query = {name: int(value) for name, (value,) in parse_qs(url.query).items()}
            end = query["page"] * query["per_page"]
            status, content = 200, server.comments[end - query["per_page"] : end]
            if end < len(server.comments):
                links = f'<{server.url}{url.path}?page={query["page"] + 1}>; rel="next"'
        elif route == ("POST", "/7/comments"):
            status, content = 201, {"id": len(server.comments), "user": server.user} | fields
            server.comments.append(content)
        elif self.command == "PATCH":
            status, content = 200, server.comments[int(route[1].removeprefix("/comments/"))]
            content.update(fields)
        self.send_response(status)
        for name, value in (server.headers | {"Link": links}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def api():
    """A stand-in for the comments API, which records each request."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.comments, server.refusals = [], [], {}
        server.excuse, server.headers = "Resource not accessible by integration", {}
        server.user = {"login": "github-actions[bot]", "type": "Bot"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Step(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str


@pytest.fixture
def action(tmp_path, monkeypatch, capsys, api):
    """Runs the Action's Python step in this process, with what action.yml would give it."""

    def run(clone, event="workflow_dispatch", payload=None, **inputs):
        files = {name: tmp_path / name for name in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        for name, file in files.items():
            file.write_text(json.dumps(payload) if name == "EVENT_PATH" else "")
        github = files | {"EVENT_NAME": event, "REPOSITORY": "acme/shop"}
        github |= {"API_URL": api.url, "SERVER_URL": f"{api.url}/github"}
        with monkeypatch.context() as patch, contextlib.chdir(clone.path):
            for name, value in github.items():
                patch.setenv(f"GITHUB_{name}", str(value))
            for name, value in ({"token": "secret", "traceback": "1"} | inputs).items():
                patch.setenv(f"CONTEXTCAP_{name.upper()}", value)
            patch.setenv("RUNNER_TEMP", str(tmp_path))
            patch.setenv("no_proxy", "*")
            code = main()
        records = re.findall(r"(?ms)^(\S+)<<(\w+)\n(.*?)\n\2$", files["OUTPUT"].read_text("utf-8"))
        outputs = {name: value for name, _, value in records}
        summary = files["STEP_SUMMARY"].read_text("utf-8")
        return Step(code, capsys.readouterr().out, outputs, summary)

    return run
