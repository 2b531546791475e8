"""Pages opened from disk in a real Chromium."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

from support import unavailable

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"width": 375, "height": 700}

_LOWEST_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const pixel = [...canvas.getImageData(0, 0, 1, 1).data];
    const [red, green, blue] = pixel.map((part) => (part / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const ratios = [];
  for (const element of document.querySelectorAll("body *:not(script)")) {
    if (![...element.childNodes].some((node) => node.data?.trim())) continue;
    const pair = [getComputedStyle(element).color, behind(element)].map(luminance);
    ratios.push(Math.max(...pair) / Math.min(...pair));
  }
  return Math.min(...ratios);
}"""
_CRAMPED = """() => [...document.querySelectorAll("td, p, li, select, .switch a")]
  .filter((one) => one.getBoundingClientRect().right > innerWidth
    || one.scrollWidth > one.clientWidth + 1 && one.clientWidth && one.tagName !== "SELECT")
  .map((one) => one.textContent)"""


@contextlib.contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        unavailable("needs chromium on PATH")
    expect.set_options(timeout=20_000)  # For a busy machine; a passing test waits no longer.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


@contextlib.contextmanager
def watched_page(browser, file):
    """Afterwards, checks that the page asked for nothing but `file` and complained of nothing."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    events = []
    page.on("request", lambda request: events.append(request.url.partition("#")[0]))
    for trouble in ("console", "pageerror", "dialog"):
        page.on(trouble, lambda event: events.append(event))
    yield page
    page.close()
    assert set(events) == {file.as_uri()}


def assert_readable(page):
    """In light and dark, and on a phone."""
    backgrounds = set()
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("() => getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate(_LOWEST_CONTRAST) >= 4.5
    assert len(backgrounds) == 2
    page.set_viewport_size(PHONE)
    page.evaluate("() => new Promise(requestAnimationFrame)")
    assert page.evaluate(_CRAMPED) == []
    assert page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]
