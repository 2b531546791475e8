"""The HTML report, opened from disk in a real Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import needs_posix, skill, unavailable

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# With the `chars` tokenizer, every four characters are a token.
PROJECT = {
    "CLAUDE.md": "# Build\n".ljust(2399, "b") + "\n" + "# Style\n".ljust(1600, "s"),
    "AGENTS.md": "a" * 800,
    ".claude/rules/tests.md": "t" * 2000,
    ".claude/skills/ship/SKILL.md": skill("ship", "Ships.", "k" * 1200),
    "web/CLAUDE.md": "w" * 400,
}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        unavailable("needs chromium on PATH")
    expect.set_options(timeout=30_000)  # For a busy machine; a passing test waits no longer.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def open_report(browser, repo, tmp_path):
    """Afterwards, checks that the page asked for nothing and complained of nothing."""
    page, file, events = browser.new_page(), tmp_path / "report.html", []
    page.on("request", lambda request: events.append(request.url))
    for trouble in ("console", "pageerror", "dialog"):
        page.on(trouble, lambda event: events.append(event))

    def load(files):
        assert repo.write(files).run("report", "--tokenizer", "chars", "--output", file).code == 0
        page.goto(file.as_uri())
        return page

    yield load
    page.close()
    assert events == [file.as_uri()]


def expect_position(page, trail, contents):
    expect(page.locator("#trail button")).to_have_text(trail)
    expect(page.locator("#contents button > span:first-child")).to_have_text(contents)


def tile(page, text):
    return page.locator("#treemap .slice", has_text=text)


def test_drills_down_and_switches_by_mouse(open_report):
    page = open_report(PROJECT)
    expect(page.locator("#startup")).to_have_text("1,504")
    tile(page, "CLAUDE.md").click()
    expect_position(page, ["Claude at startup", "Instructions", "CLAUDE.md"], ["Build", "Style"])
    expect(page.locator("#treemap .slice text").filter(has_text="0")).to_have_text(
        ["Build600", "Style400"]
    )
    page.get_by_role("button", name="On demand").click()
    expect_position(page, ["Claude on demand"], ["Skills, commands, subagents", "Instructions"])
    page.get_by_label("Launched in").select_option("web/")
    expect(page.locator("#startup")).to_have_text("1,604")
    page.get_by_role("button", name="Codex").click()
    expect(page.locator("#startup")).to_have_text("200")
    expect(page.locator("#detail")).to_have_text("0 tokens; nothing to count")
    page.get_by_role("button", name="Startup").click()
    tile(page, "AGENTS.md").click()
    expect_position(page, ["Codex at startup", "Instructions", "AGENTS.md"], [])


def test_drills_down_and_switches_by_keyboard(open_report):
    page = open_report(PROJECT)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press(*["Tab"] * 8, "Enter")
    expect_position(page, ["Claude at startup", "Rules"], [".claude/rules/tests.md"])
    expect(tile(page, "CLAUDE.md")).to_have_count(0)
    press("Escape")
    expect(page.locator(":focus")).to_contain_text("Rules")
    press(*["Shift+Tab"] * 6, "Space")
    expect(page.locator(":focus")).to_have_attribute("aria-pressed", "true")
    expect_position(page, ["Codex at startup"], ["Instructions"])


def test_drills_into_a_server(repo, open_report):
    servers = {name: {"command": name} for name in ("docs", "new")}
    tools = [{"name": "search", "description": "d" * 400, "inputSchema": {"type": "object"}}]
    repo.write({".mcp.json": json.dumps({"mcpServers": servers})})
    repo.write({"../reply.json": json.dumps({"tools": tools})})
    assert repo.run("mcp", "snapshot", "docs", "--from", "../reply.json").code == 0
    page = open_report({})
    expect(page.locator("#startup")).to_have_text("≥ 5")
    expect(page.locator("#servers td").filter(has_text="no snapshot")).to_have_count(1)
    tile(page, "docs").click()
    expect_position(page, ["Claude at startup", "MCP", "docs"], ["search"])


def test_labels_are_readable_in_light_and_dark(open_report):
    def luminance(colour):
        red, green, blue = ((int(part) / 255) ** 2.2 for part in colour[4:-1].split(","))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    page = open_report(PROJECT)
    for scheme, ink in (("dark", "rgb(238, 241, 245)"), ("light", "rgb(26, 32, 41)")):
        page.emulate_media(color_scheme=scheme)
        expect(tile(page, "tests.md").locator("text")).to_have_css("fill", ink)
        for text in ("tests.md", "CLAUDE.md", "Rules"):
            fill = tile(page, text).locator("path").evaluate("e => getComputedStyle(e).fill")
            darker, lighter = sorted(map(luminance, (ink, fill)))
            assert lighter / darker >= 4.5


@needs_posix
def test_names_like_markup_stay_text(open_report):
    folder = "<script>alert(1)</script>"
    heading = '<a href="x">y</a> &lt; <!--'
    rule = f".claude/rules/{folder}<img src=x onerror=alert(2)>.md"
    page = open_report(
        {rule: f"# {heading}\n".ljust(4000, "x") + "\n# b\n", f"{folder}/CLAUDE.md": "x"}
    )
    expect(page.locator("#largest code").first).to_have_text(rule)
    expect(page.locator(".advice code").first).to_have_text(f"{rule}:1")
    expect(page.locator("#directory option").last).to_have_text(f"{folder}/")
    tile(page, "onerror").click()
    expect_position(page, ["Claude at startup", "Rules", rule], [heading, "b"])
    expect(tile(page, "href")).to_contain_text(heading)
    tile(page, "href").hover()
    expect(page.locator(".hovertext")).to_contain_text(rule)
    assert page.locator("img, a").count() == 0
    assert page.locator("script").count() == 3
