import pytest

from support import words

PERSON = {"login": "octocat", "type": "User"}


@pytest.fixture
def comment_on(hub, action):
    """Runs the Action on one pull request, after writing the given files."""
    clone, *event = hub.propose({"README.md": "Hello\n"})
    return lambda files, **inputs: action(clone.write(files), *event, comment="true", **inputs)


def methods(api):
    return [method for method, _, _ in api.requests]


def test_a_comment_is_created_and_then_updated_in_place(comment_on, api):
    step = comment_on({"docs/api.md": words(30)})
    (comment,) = api.comments
    assert comment["body"].partition(" -->\n")[2] == step.summary
    assert "adds 20 tokens" in comment["body"]
    comment_on({"docs/api.md": words(50)})
    comment_on({})
    assert api.comments == [comment]
    assert "adds 40 tokens" in comment["body"]
    assert methods(api) == ["GET", "POST", "GET", "PATCH", "GET"]
    assert all(authorization == ["Bearer secret"] for _, _, authorization in api.requests)


def test_no_news_starts_no_comment_but_corrects_an_old_one(comment_on, api):
    comment_on({})
    assert api.comments == []
    comment_on({"docs/api.md": "@docs/gone.md\n"})
    assert "Failed: 1 error" in api.comments[0]["body"]
    comment_on({"docs/api.md": words(10)})
    assert "Passed" in api.comments[0]["body"]


def test_a_run_that_cannot_finish_leaves_no_old_verdict(comment_on, api):
    comment_on({"docs/api.md": words(30)})
    assert comment_on({".contextcap.yaml": "max_line: 5\n"}).code == 2
    (comment,) = api.comments
    assert "Could not finish" in comment["body"] and "`max_lines`" in comment["body"]


def test_the_comment_is_found_on_a_second_page(comment_on, api):
    api.comments += [{"id": number, "body": "Nice", "user": PERSON} for number in range(130)]
    comment_on({"docs/api.md": words(30)})
    comment_on({"docs/api.md": words(50)})
    assert methods(api) == ["GET", "GET", "POST", "GET", "GET", "PATCH"]
    assert len(api.comments) == 131
    assert "adds 40 tokens" in api.comments[130]["body"]


def test_a_copy_by_someone_else_is_left_alone(comment_on, api):
    comment_on({"docs/api.md": words(30)})
    api.comments[0]["user"] = PERSON
    comment_on({"docs/api.md": words(50)})
    assert ["adds 40" in comment["body"] for comment in api.comments] == [False, True]


def test_a_personal_token_updates_its_own_comment(comment_on, api):
    api.user = PERSON
    comment_on({"docs/api.md": words(30)})
    comment_on({"docs/api.md": words(50)})
    assert ["adds 40" in comment["body"] for comment in api.comments] == [True]


def test_each_working_directory_has_its_own_comment(comment_on, api):
    for directory in (".", "docs", "docs/"):
        comment_on({"docs/api.md": words(30)}, working_directory=directory)
    assert len(api.comments) == 2


@pytest.mark.parametrize(("text", "code"), [(words(30), 0), ("@docs/gone.md\n", 1)])
def test_a_read_only_token_is_reported_and_keeps_the_verdict(comment_on, api, text, code):
    api.refusals["POST"] = 403
    step = comment_on({"docs/api.md": text})
    assert (step.code, step.outputs["result"]) == (code, ["passed", "failed"][code])
    assert step.log.splitlines()[-1].startswith(
        "::warning title=contextcap::could not comment: GitHub answered 403 Forbidden. "
        "The token may be read-only"
    )


@pytest.mark.parametrize(
    ("status", "headers", "excuse"),
    [
        (403, {"x-ratelimit-remaining": "0"}, ""),
        (403, {"retry-after": "60"}, ""),
        (403, {"x-ratelimit-remaining": "99"}, "You have exceeded a secondary rate limit."),
        (429, {}, ""),
    ],
)
def test_a_rate_limit_is_not_blamed_on_permissions(comment_on, api, status, headers, excuse):
    api.refusals["POST"], api.headers, api.excuse = status, headers, excuse
    step = comment_on({"docs/api.md": words(30)})
    assert step.code == 0
    assert "past a rate limit" in step.log and "pull-requests: write" not in step.log


def test_an_outage_or_an_empty_token_keeps_the_verdict(comment_on, api):
    api.refusals["GET"] = 502
    step = comment_on({"docs/api.md": words(30)})
    assert step.code == 0
    assert "GitHub answered 502 Bad Gateway. The verdict stands" in step.log
    assert "could not comment: the input `token` is empty" in comment_on({}, token="").log


@pytest.mark.parametrize("is_folded", [False, True])
def test_a_long_report_is_cut_to_fit(hub, action, api, is_folded):
    notes = {"CLAUDE.md": "".join(f"@~/{'é' * 60}{number}.md\n" for number in range(400))}
    if is_folded:
        hub.write(notes).commit()
    step = action(*hub.propose(notes | {".claude/rules/a.md": "Rule"}), comment="true")
    body = api.comments[0]["body"]
    assert 65_000 < len(body.encode()) <= 65_536 < len(step.summary.encode())
    assert body.count("<details>") == body.count("</details>") == is_folded
    assert body.endswith("Run `contextcap check` to see everything.\n")


def test_the_api_is_not_called_unless_asked_on_a_pull_request(hub, action, api):
    clone, *event = hub.propose({"docs/api.md": words(30)})
    assert action(clone, *event).code == action(clone, "schedule", comment="true").code == 0
    assert api.requests == []
