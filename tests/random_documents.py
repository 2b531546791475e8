"""Seeded Markdown in which every sentence is unique, and a second parser's reading of it."""

import posixpath
import re
from urllib.parse import unquote

from markdown_it import MarkdownIt

LINKED_FILES = {"src/app.py": "", "docs/a b.md": "Spaced.\n", "img/logo.png": ""}
_WORDS = "ledger queue worker cache tenant invoice schema router bundle shard 账单 größe".split()  # noqa: SIM905
_TITLES = [
    "Setup",
    "Setup",
    "API",
    "Rules",
    "数据库",
    "Сборка",
    "C++ & `x|y`",
    "CLAUDE",
    "🚀",
    "a/b",
]
_LINKS = [
    "[app](src/app.py#L3)",
    "[doc](<docs/a b.md>)",
    "![logo](./img/logo.png 'Logo')",
    "[up](#setup)",
    "[web](https://example.com/a_(b))",
    "[ref][app]",
    "`[no](link.md)`",
]


class Writer:
    def __init__(self, random, mark="n"):
        self.mark = mark
        self.random = random
        self.sentences = []
        self.rules = []
        self.fences = []

    def sentence(self):
        words = " ".join(self.random.choices(_WORDS, k=self.random.randint(4, 14)))
        is_rule = self.random.random() < 0.08
        opening = self.random.choice(["Never touch", "You must read"]) if is_rule else "Here is"
        self.sentences.append(f"{opening} {words} {self.mark}{len(self.sentences)}.")
        self.rules += self.sentences[-1:] * is_rule
        link = f" {self.random.choice(_LINKS)}" if self.random.random() < 0.2 else ""
        return self.sentences[-1] + link

    def lines(self, prefix, most):
        return "\n".join(prefix + self.sentence() for _ in range(self.random.randint(1, most)))

    def fence(self):
        mark = self.random.choice(["```", "~~~", "````"])
        code = f"# not a heading {len(self.fences)}\n\n## nor this\n  cat [x](y.md) @z.md"
        self.fences.append(f"{mark}sh\n{code}\n{mark}")
        return self.fences[-1]

    def heading(self):
        title, level = self.random.choice(_TITLES), self.random.choice([1, 2, 2, 2, 3, 3, 4])
        is_underlined = level == 2 and self.random.random() < 0.2
        return f"{title}\n---" if is_underlined else f"{'#' * level} {title}"

    def block(self):
        steps = (f"{n}. Run `make s{n}`. {self.sentence()}" for n in range(1, 7))
        return self.random.choice(
            [
                self.heading,
                self.heading,
                self.fence,
                lambda: self.lines("", 5),
                lambda: self.lines("- ", 12),
                lambda: f"* {self.sentence()}\n{self.lines('  - ', 3)}",
                lambda: f"> # Quoted\n{self.lines('> ', 2)}",
                lambda: f"| a | b |\n|---|---|\n{self.lines('| x | ', 4)}",
                lambda: f"<details>\n\n{self.lines('', 3)}\n\n</details>",
                lambda: "To release, follow these steps:\n\n" + "\n".join(steps),
                lambda: "***",
            ]
        )()

    def document(self, blocks):
        parts = [self.block() for _ in range(blocks)]
        parts.insert(self.random.randint(0, blocks), "[app]: src/app.py")
        return "\n\n".join(parts) + self.random.choice(["\n", ""])


def link_targets(path, text):
    """Where each link that is not to a heading leads, from the repository's root."""
    tokens = MarkdownIt().enable("table").parse(text)
    inline = (child for token in tokens for child in token.children or ())
    written = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    return [
        link if "://" in link else resolved(path, link)
        for link in written
        if link and not re.search(r"#setup$", link)
    ]


def resolved(path, link):
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link)))
