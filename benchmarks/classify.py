"""How often `classify` agrees with where the authors put a text.

Usage: python benchmarks/classify.py CORPUS_FOLDER [--held-out]

Tune without --held-out. Each look at the held-out figures weakens them, so record it in
docs/classify.md.
"""

import argparse
import re
from collections import Counter

from corpus_files import MIN_TOKENS, instruction_files

from contextcap.documents.frontmatter import frontmatter_length
from contextcap.documents.markdown import parse_markdown
from contextcap.optimize.classify import HYBRID, PASSIVE, SKILL, classify

# Chosen by the number of files on each side, before any file was scored. Never tune on these.
HELD_OUT = ("gemini-cli", "growi", "python-sdk", "sentry-javascript", "trigger.dev")
EXPECTED = {("CLAUDE.md", "AGENTS.md"): PASSIVE, ("SKILL.md",): SKILL}
# Smaller files are bridges, such as `@AGENTS.md`, which would be right for free.
SMALLEST_TOKENS = 50


def anonymous(text):
    """Without its frontmatter, and without the file names that titles often repeat."""
    return re.sub(r"\b(?:CLAUDE|AGENTS|SKILL)\.md\b", "FILE.md", text[frontmatter_length(text) :])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--held-out", action="store_true", help="score the other repositories")
    args = parser.parse_args()
    print(f"| Files | Least tokens | Count | {PASSIVE} | {SKILL} | {HYBRID} | Agreement |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for names, expected in EXPECTED.items():
        scored = [
            (file.tokens, classify(parse_markdown(anonymous(file.text))).classification)
            for file in instruction_files(args.corpus, names, SMALLEST_TOKENS)
            if (file.repository in HELD_OUT) == args.held_out
        ]
        for least in (MIN_TOKENS, SMALLEST_TOKENS):
            found = Counter(verdict for tokens, verdict in scored if tokens >= least)
            agreement = found[expected] / (found.total() or 1)
            print(
                f"| {', '.join(names)} | {least:,} | {found.total()} | {found[PASSIVE]} "
                f"| {found[SKILL]} | {found[HYBRID]} | {agreement:.0%} |"
            )


if __name__ == "__main__":
    main()
