"""The runtimes and dependencies that a repository's manifests name, at any commit."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextcap.agents.survey import Survey
from contextcap.documents.data import MalformedData, parse_json, parse_toml, setting, strings
from contextcap.documents.library import read_text
from contextcap.documents.patterns import lazy_pattern
from contextcap.errors import UnreadableFile
from contextcap.repo import Repository, paths

OWN_VERSION = "version"
"""The name under which a package's own version is listed."""
RUNTIMES = ("go", "node", "python", "rust", "ruby", "java", "php", "bun", "deno", "elixir")
NOT_DEPENDENCIES = {OWN_VERSION, "edition", "gradle", *RUNTIMES}
"""A project still has these once no manifest gives their number."""

_NUMBER = lazy_pattern(r"^[^:/<\d]*(\d+(?:\.\d+){0,2})")
_REQUIREMENT = r"(?m)^\s*(\w[\w.-]*)(?:\[.*\])? *(?:[=~>]=(.*))?"
_GRADLE = r"(Java)(?:LanguageVersion\.of\(|Version\.VERSION_(?:1_)?)(\d+)"
_OTHER_NAMES = {
    "golang": "go",
    "jdk": "java",
    "mavencompilerrelease": "java",
    "msrv": "rust",
    "tailwind": "tailwindcss",
}

Pairs = Iterator[tuple[str, object]]


class Pin(NamedTuple):
    path: str
    name: str
    version: str
    """Empty where the manifest gives no number."""


def every_pin(survey: Survey, files: Repository) -> dict[str, list[Pin]]:
    def find() -> dict[str, list[Pin]]:
        by_key: dict[str, list[Pin]] = {}
        for path in [path for name in MANIFESTS for path in files.named(name)]:
            for key, pins in (pins_of(files, path) or {}).items():
                by_key.setdefault(key, []).extend(pins)
        return by_key

    return survey.remember(("pins", files), find)


def pins_of(files: Repository, path: str) -> dict[str, list[Pin]] | None:
    """None for a manifest that is there and cannot be read."""
    by_key: dict[str, list[Pin]] = {}
    try:
        read = MANIFESTS.get(paths.basename(path))
        for name, value in read(read_text(files, path)) if read else ():
            number = _NUMBER.match("".join(strings(setting(value, "version") or value)[:1]))
            if value is not None:
                pin = Pin(path, name, number[1] if number else "")
                by_key.setdefault(key_of(name), []).append(pin)
    except (UnreadableFile, MalformedData):
        return None if files.exists(path) else {}
    return by_key


def key_of(name: str) -> str:
    """The same for `Next.js` and `next`, and for `Echo` and `github.com/labstack/echo/v4`."""
    if not name.startswith("@") and not name.endswith("/go"):
        name = paths.basename(re.sub(r"/v\d+$", "", name))
    key = re.sub(r"[^a-z0-9]", "", name.lower().removesuffix("/core")).removesuffix("js")
    return _OTHER_NAMES.get(key, key)


def _tables(values: object, *places: str) -> Pairs:
    for place in places:
        table = setting(values, *place.split("."))
        if isinstance(table, dict):
            yield from table.items()


def _package(text: str) -> Pairs:
    values = parse_json(text)
    yield from _tables(values, "dependencies", "devDependencies", "engines", "volta", "require")
    yield OWN_VERSION, setting(values, "version")
    for manager in strings(setting(values, "packageManager")):
        yield manager.partition("@")[0], manager.partition("@")[2]


def _toml(text: str) -> Pairs:
    values = parse_toml(text)
    yield from _tables(values, "dependencies", "dev-dependencies", "workspace.dependencies")
    yield from _tables(values, "tools", "versions", "tool.poetry.dependencies")
    yield OWN_VERSION, setting(values, "project", "version")
    yield "python", setting(values, "project", "requires-python")
    yield "rust", setting(values, "toolchain", "channel")
    for package in (setting(values, "package"), setting(values, "workspace", "package")):
        yield "rust", setting(package, "rust-version")
        yield "edition", setting(package, "edition")
        yield OWN_VERSION, setting(package, "version")
    groups = _tables(values, "project.optional-dependencies", "dependency-groups")
    for group in (setting(values, "project", "dependencies"), *dict(groups).values()):
        yield from re.findall(_REQUIREMENT, "\n".join(strings(group)))


def _by_pattern(pattern: str) -> Callable[[str], Pairs]:
    return lambda text: iter(re.findall(pattern, text))


def _whole_file(name: str) -> Callable[[str], Pairs]:
    return lambda text: iter([(name, text)])


MANIFESTS: dict[str, Callable[[str], Pairs]] = {
    "go.mod": _by_pattern(
        r"(?m)^(?:require)?\s*(go|\S+/\S+)[ \t]+v?(\d\S*+)(?!.*(?:// indirect|=>))"
    ),
    "package.json": _package,
    "composer.json": _package,
    "pyproject.toml": _toml,
    "requirements.txt": _by_pattern(_REQUIREMENT),
    "Cargo.toml": _toml,
    "rust-toolchain.toml": _toml,
    "Gemfile": _by_pattern(r"""(?m)^\s*(?:gem ["']|(?=ruby ))([\w-]+)["',]*(?: ["']([^"'\n]*))?"""),
    "pom.xml": _by_pattern(r"<([\w.-]+?)(?:\.version|(?<=\.release))>(\d[^<]*)"),
    "libs.versions.toml": _toml,
    "build.gradle": _by_pattern(_GRADLE),
    "build.gradle.kts": _by_pattern(_GRADLE),
    "Package.swift": _by_pattern(r"(swift)-tools-version: ?(\S+)"),
    "gradle-wrapper.properties": _by_pattern(r"/(gradle)-(\d[\d.]*)-"),
    "Directory.Packages.props": _by_pattern(r'Include="([^"]+)"\s+Version="([^"]*)"'),
    "mix.exs": _by_pattern(r'(?:\{:|\s(?=elixir:))(\w+)[,:] "~> ([^"]+)"'),
    "pubspec.yaml": _by_pattern(r"(?m)^  (\w+): \^(\S+)"),
    "pnpm-workspace.yaml": _by_pattern(r"""(?m)^ +["']?([@\w/.-]+)["']?: ["']?([\^~]?\d+\.\S+)"""),
    "mise.toml": _toml,
    ".mise.toml": _toml,
    ".tool-versions": _by_pattern(r"(?m)^([\w-]+)[ \t]+(\S+)"),
    ".nvmrc": _whole_file("node"),
    ".node-version": _whole_file("node"),
    ".python-version": _whole_file("python"),
    ".ruby-version": _whole_file("ruby"),
}
