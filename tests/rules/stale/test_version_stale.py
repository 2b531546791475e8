import pytest

from support import skill

GO = "module shop\n\ngo {}\n"
REACT = '{{"dependencies": {{"react": "^{}"}}}}'


def after(repo, text, path, old, new, others=None):
    repo.write({"AGENTS.md": f"{text}\n", path: old} | (others or {})).commit()
    assert repo.findings("--staged") == []  # It leaves a result in the cache.
    repo.write({path: new}).git("add", "-A")
    return [finding["help"].partition(",")[0] for finding in repo.check("--staged")["findings"]]


@pytest.mark.parametrize(
    ("text", "path", "form", "old", "new", "present"),
    [
        ("We use Go 1.24.", "go.mod", GO, "1.24.3", "1.26.0", "1.26"),
        ("Go 1.24+", "go.mod", GO, "1.24", "1.25", "1.25"),
        ("Go 1.24", "go.mod", "go\t{}  \r\n", "1.24", "1.25", "1.25"),
        ("Go 1.24", "go.mod", "go {} // For iterators\n", "1.24", "1.25", "1.25"),
        ("Node 20", ".tool-versions", "nodejs\t{}\n", "20.1.0", "22.1.0", "22"),
        ("Echo v4", "go.mod", "require x.org/echo/v{0} v{0}.1.0\n", "4", "5", "5"),
        ("| **React** | 18 |", "web/package.json", REACT, "18.3.1", "19.0.0", "19"),
        ("Node.js 20", ".nvmrc", "v{}\r\n", "20.11.0", "22.1.0", "22"),
        ("`pnpm@9`", "package.json", '{{"packageManager": "pnpm@{}"}}', "9.1.0", "10.0.0", "10"),
        ("Tailwind CSS 3", "package.json", REACT.replace("react", "tailwindcss"), "3", "4", "4"),
        ("Python >= 3.9", "pyproject.toml", '[project]\nrequires-python=">={}"', 3.9, 3.11, "3.11"),
        ("Django 4.2", "pyproject.toml", '[project]\ndependencies=["django~={}"]', 4.2, 5.1, "5.1"),
        ("MSRV: 1.75", "Cargo.toml", '[package]\nrust-version = "{}"', "1.75", "1.85", "1.85"),
        ("**Version:** 1.2.0", "package.json", '{{"version": "{}"}}', "1.2.0", "1.3.0", "1.3.0"),
        ("React 18", "pnpm-workspace.yaml", "catalog:\n  react: ^{}\n", "18.3.1", "19.0.0", "19"),
        ("Java 17", "build.gradle.kts", "JavaLanguageVersion.of({})", "17", "21", "21"),
        ("Kotlin 1.9", "gradle/libs.versions.toml", '[versions]\nkotlin = "{}"', 1.9, 2.1, "2.1"),
        ("Swift 5.9", "Package.swift", "// swift-tools-version: {}\n", "5.9", "6.0", "6.0"),
        ("Gradle 8", "gradle-wrapper.properties", "url=x/gradle-{}-bin.zip", "8.5", "9.1", "9"),
        ("Polly 7", "Directory.Packages.props", '<P Include="Polly" Version="{}" />', 7, 8, "8"),
        ("Ecto 3.10", "mix.exs", '{{:ecto, "~> {}"}}', "3.10", "3.12", "3.12"),
        ("Elixir 1.15+", "mix.exs", '  elixir: "~> {}",', "1.15", "1.18", "1.18"),
        ("Dio 4", "pubspec.yaml", "dependencies:\n  dio: ^{}\n", "4.0.0", "5.0.0", "5"),
        ("Rails 7", "Gemfile", "gem 'rails', '~> {}'\n", "7.1", "8.0", "8"),
        ("Java 17", "pom.xml", "<java.version>{}</java.version>", "17", "21", "21"),
    ],
)
def test_a_version_that_the_manifest_leaves(repo, text, path, form, old, new, present):
    assert after(repo, text, path, form.format(old), form.format(new)) == [f"Write {present}"]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("React 19", "19.0.0", "19.2.0"),
        ("React 18+", "18.0.0", "19.0.0"),
        ("React 18 or later", "18.0.0", "19.0.0"),
        ("We left React 17 long ago.", "18.0.0", "19.0.0"),
        ("Vue 18", "18.0.0", "19.0.0"),
    ],
)
def test_a_line_that_stays_true(repo, text, old, new):
    assert after(repo, text, "package.json", REACT.format(old), REACT.format(new)) == []


def test_another_package_that_still_has_the_version(repo):
    old, new = REACT.format(18), REACT.format(19)
    others = {"b/package.json": old, "a/AGENTS.md": "React 18\n"}
    after(repo, "React 18", "a/package.json", old, new, others)
    assert repo.findings("--staged") == [("version-stale", "warning", "a/AGENTS.md", 1)]


def test_an_indirect_go_module_is_not_what_a_line_means(repo):
    form = "require x.org/echo v{}.1.0 // indirect\n"
    assert after(repo, "Echo v4", "go.mod", form.format(4), form.format(5)) == []


def test_a_manifest_that_does_not_parse_proves_nothing(repo):
    assert after(repo, "React 18", "package.json", REACT.format(18), "{") == []


def test_a_version_in_a_skills_sample_is_a_note(repo):
    sample = ".claude/skills/bump/SKILL.md"
    text = skill("bump") + "See `web/package.json`.\n\n```diff\n- React 18\n+ React 19\n```\n"
    repo.write({sample: text, "web/package.json": REACT.format(18)}).commit()
    repo.write({"web/package.json": REACT.format(20)}).git("add", "-A")
    found = repo.findings("--staged", "--select", "version-stale")
    assert [severity for _, severity, *_ in found] == ["note"]
