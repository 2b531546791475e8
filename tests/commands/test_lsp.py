"""The language server, driven over its standard streams by pygls's client."""

import asyncio
import contextlib
import socket
import sys
import threading

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.workspace import TextDocument

from contextcap.cli import main
from support import words

EVERYTHING = types.Range(types.Position(0, 0), types.Position(999, 0))


class Editor:
    def __init__(self, repo):
        self.uri = (repo.path / "CLAUDE.md").as_uri()
        self.document = types.TextDocumentIdentifier(self.uri)
        self.client = LanguageClient("editor", "1")
        self.published = asyncio.Queue()
        self.messages = []
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(list(params.diagnostics))
        )
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(
            lambda params: self.messages.append(params.message)
        )
        self.watched = []
        self.client.feature(types.CLIENT_REGISTER_CAPABILITY)(
            lambda params: self.watched.extend(params.registrations)
        )
        self.refreshed = asyncio.Event()
        self.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: self.refreshed.set())

    def report_change(self, file):
        event = types.FileEvent(file.as_uri(), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def actions(self, diagnostic):
        context = types.CodeActionContext([diagnostic])
        request = types.CodeActionParams(self.document, diagnostic.range, context)
        return await self.client.text_document_code_action_async(request)

    async def open(self, text):
        item = types.TextDocumentItem(self.uri, "markdown", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.published.get()

    async def type(self, text):
        version = types.VersionedTextDocumentIdentifier(version=2, uri=self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
        return await self.published.get()


@contextlib.asynccontextmanager
async def server_in_a_process(client):
    await client.start_io(sys.executable, "-m", "contextcap", "lsp", "--stdio")
    try:
        yield
    finally:
        await client.stop()


@contextlib.asynccontextmanager
async def server_in_a_thread(client):
    """Saves the second that a process takes to start. A socket stands for the standard streams."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        await client.start_tcp(*listener.getsockname())
        connection, _ = listener.accept()
    with connection, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", connection.makefile("r"))
        patch.setattr(sys, "stdout", connection.makefile("w"))
        server = threading.Thread(target=main, args=(["lsp", "--stdio"],), daemon=True)
        server.start()
        try:
            yield
            await asyncio.to_thread(server.join, 120)
            assert not server.is_alive()
        finally:
            connection.shutdown(socket.SHUT_RDWR)
            await client.stop()
            client.protocol.writer.close()


@contextlib.asynccontextmanager
async def editing(repo, capabilities=None, server=server_in_a_thread):
    editor = Editor(repo)
    async with server(editor.client), asyncio.timeout(120):
        start = types.InitializeParams(
            capabilities or types.ClientCapabilities(), root_uri=repo.path.as_uri()
        )
        await editor.client.initialize_async(start)
        editor.client.initialized(types.InitializedParams())
        try:
            yield editor
        finally:
            await editor.client.shutdown_async(None)
            editor.client.exit(None)


def edited(text, edits):
    buffer = TextDocument("file:///buffer", text)
    for edit in reversed(edits):
        buffer.apply_change(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
    return buffer.source


def test_typing_a_broken_import_seeing_it_and_applying_the_fix(repo):
    repo.write({"CLAUDE.md": "# Notes\r\n", "docs/style.md": words(40)}).commit()
    typed = "# Notes\r\n\r\n😀 See @docs/Style.md first\r\n"

    async def session():
        async with editing(repo, server=server_in_a_process) as editor:
            assert await editor.open("# Notes\r\n") == []
            (diagnostic,) = await editor.type(typed)
            assert (diagnostic.code, diagnostic.severity) == ("import-missing", 1)
            assert diagnostic.range == types.Range(types.Position(2, 7), types.Position(2, 21))

            (action,) = await editor.actions(diagnostic)
            fixed = edited(typed, action.edit.changes[editor.uri])
            assert fixed == typed.replace("Style", "style")
            assert await editor.type(fixed) == []

    asyncio.run(session())
    assert repo.read("CLAUDE.md") == "# Notes\r\n"


def test_the_cost_of_sections_and_imports_and_a_broken_config(repo):
    repo.write({"CLAUDE.md": "", "a.md": f"{words(40)} @b.md", "b.md": words(100)})
    text = f"# All\n\n@a.md\n\n## Part\n\n{words(50)}\n\n# Next\n"
    sizes = {
        item["path"]: item["tokens"] for item in repo.write({"CLAUDE.md": text}).load()["items"]
    }

    async def session():
        async with editing(repo) as editor:
            await editor.open(text)
            request = types.InlayHintParams(editor.document, EVERYTHING)
            hints = await editor.client.text_document_inlay_hint_async(request)
            assert {(h.position.line, h.position.character): h.label for h in hints} == {
                (0, 5): "59 tokens",
                (2, 5): f"{sizes['a.md'] + sizes['b.md']} tokens",
                (4, 7): "53 tokens",
                (8, 6): "2 tokens",
            }

            repo.write({".contextcap.yaml": "max_line: 3\n"})
            for typed in ("@gone/a.md\n", "@gone/b.md\n"):
                assert await editor.type(typed) == []
            (message,) = editor.messages
            assert ".contextcap.yaml:1: unknown key `max_line`" in message
            repo.write({".contextcap.yaml": ""})
            assert len(await editor.type("@gone/a.md\n")) == 1

    asyncio.run(session())


@pytest.mark.parametrize("mark", ["\ufeff", ""])
def test_a_byte_order_mark_counts_if_the_editor_keeps_it(repo, mark):
    repo.write({"CLAUDE.md": "\ufeff# See @docs/Style.md\n", "docs/style.md": "x"})
    text = f"{mark}# See @docs/Style.md\n"

    async def session():
        async with editing(repo) as editor:
            (diagnostic,) = await editor.open(text)
            start, end = diagnostic.range.start.character, diagnostic.range.end.character
            assert text[start:end] == "@docs/Style.md"
            (action,) = await editor.actions(diagnostic)
            assert edited(text, action.edit.changes[editor.uri]) == text.replace("Style", "style")
            request = types.InlayHintParams(editor.document, EVERYTHING)
            (hint,) = await editor.client.text_document_inlay_hint_async(request)
            assert hint.position.character == text.index("\n")

    asyncio.run(session())


WATCHING = types.ClientCapabilities(
    types.WorkspaceClientCapabilities(
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(True),
        inlay_hint=types.InlayHintWorkspaceClientCapabilities(refresh_support=True),
    )
)


def test_a_file_that_is_not_open_changes(repo):
    repo.write({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": words(40), "main.py": ""}).commit()

    async def session():
        async with editing(repo, WATCHING) as editor:
            assert await editor.open("@docs/a.md\n") == []
            assert [one.method for one in editor.watched] == ["workspace/didChangeWatchedFiles"]

            editor.report_change(repo.write({"docs/a.md": words(70)}).path / "docs/a.md")
            assert await editor.published.get() == []
            await editor.refreshed.wait()
            request = types.InlayHintParams(editor.document, EVERYTHING)
            (hint,) = await editor.client.text_document_inlay_hint_async(request)
            assert hint.label == "70 tokens"

            # No check has read this file, so the next findings are those of the deletion.
            editor.report_change(repo.write({"main.py": "print()"}).path / "main.py")
            await asyncio.sleep(0.6)
            repo.git("rm", "-qf", "docs/a.md")
            editor.report_change(repo.path / "docs/a.md")
            assert [one.code for one in await editor.published.get()] == ["import-missing"]

    asyncio.run(session())


def test_an_editor_that_watches_no_files_is_told_too(repo):
    repo.write({"CLAUDE.md": "@docs/a.md\n", ".contextcap.yaml": "max_line: 3\n"})

    async def session():
        async with editing(repo) as editor:
            assert await editor.open("@docs/a.md\n") == []
            repo.write({".contextcap.yaml": ""})
            assert [one.code for one in await editor.published.get()] == ["import-missing"]
            repo.write({"docs/a.md": "x"})
            assert await editor.published.get() == []
            assert (editor.watched, len(editor.messages)) == ([], 1)

    asyncio.run(session())


RESOLVING = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        code_action=types.CodeActionClientCapabilities(
            resolve_support=types.ClientCodeActionResolveOptions(["edit"])
        )
    )
)
STEPS = "".join(f"{n}. Run `make stage-{n}` and wait until it is green.\n" for n in range(1, 40))
LARGE = f"# Shop\n\nBe brief.\n\n## Releasing\n\nTo publish a release:\n\n{STEPS}"


def applied(edit, repo, buffers):
    """The files after an editor has applied a workspace edit, by path."""
    files = {}
    for change in edit.document_changes:
        is_new = isinstance(change, types.CreateFile)
        uri = change.uri if is_new else change.text_document.uri
        path = uri.removeprefix(f"{repo.path.as_uri()}/")
        if is_new:
            assert not (repo.path / path).exists()
            files[path] = ""
        else:
            text = (buffers | files)[path] if path in buffers | files else repo.read(path)
            files[path] = edited(text, change.edits)
    return files


@pytest.mark.parametrize(
    ("capabilities", "budgets", "text", "flags"),
    [
        (None, "file: {warn: 100, fail: 200}, on_demand: {warn: 900}", LARGE, []),
        (RESOLVING, "file: {warn: 200, fail: 900}", LARGE.rstrip(), ["--strict"]),
        (RESOLVING, "startup: {warn: 300}", "\ufeff" + LARGE.replace("\n", "\r\n"), []),
    ],
    ids=["error", "warning", "startup"],
)
def test_a_size_finding_offers_the_plan_of_fit(repo, capabilities, budgets, text, flags):
    config = f"agents: [claude]\nbudgets: {{{budgets}}}\n"
    repo.write({"CLAUDE.md": "Saved long ago.\n", ".contextcap.yaml": config}).commit()

    async def session():
        async with editing(repo, capabilities) as editor:
            (size,) = [one for one in await editor.open(text) if one.code.endswith("-budget")]
            (action,) = await editor.actions(size)
            assert action.title.endswith(" ".join(["contextcap fit", *flags]))
            assert (action.edit is None) == (capabilities is RESOLVING)
            return (await editor.client.code_action_resolve_async(action)).edit

    files = applied(asyncio.run(session()), repo, {"CLAUDE.md": text})
    assert (repo.git("status", "--short"), [*files][1:]) == ("", ["CLAUDE.md"])
    assert repo.write({"CLAUDE.md": text}).run("fit", "--write", *flags).code == 0
    assert files == {path: repo.read(path) for path in files}


def test_the_plan_is_for_a_closed_file_as_it_is_now(repo):
    config = "agents: [claude]\nbudgets: {startup: {warn: 1000}}\n"
    text = f"@AGENTS.md\n\nNever skip this: {words(700)}\n"
    repo.write({"CLAUDE.md": text, "AGENTS.md": LARGE, ".contextcap.yaml": config}).commit()

    async def session():
        async with editing(repo, RESOLVING) as editor:
            (size,) = [one for one in await editor.open(text) if one.code == "startup-budget"]
            (action,) = await editor.actions(size)
            repo.write({"AGENTS.md": LARGE.replace("Be brief.", "Be brief.\n\nAnd be kind.")})
            return (await editor.client.code_action_resolve_async(action)).edit

    files = applied(asyncio.run(session()), repo, {"CLAUDE.md": text})
    repo.run("fit", "--write")
    assert "And be kind." in files["AGENTS.md"]
    assert files == {path: repo.read(path) for path in files}


@pytest.mark.parametrize("capabilities", [None, RESOLVING])
def test_where_fit_has_no_plan_nothing_is_edited(repo, capabilities):
    repo.write({"CLAUDE.md": "", ".contextcap.yaml": "budgets: {file: {warn: 50, fail: 99}}\n"})

    async def session():
        async with editing(repo, capabilities) as editor:
            (size,) = await editor.open(words(200))
            actions = await editor.actions(size)
            assert len(actions) == (capabilities is RESOLVING)
            for action in actions:
                assert (await editor.client.code_action_resolve_async(action)).edit is None
                assert "nothing can be moved" in editor.messages[0]

    asyncio.run(session())


def test_without_the_extra_it_says_how_to_install_it(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    run = repo.run("lsp")
    assert run.code == 2
    assert '".[lsp]"' in run.err
