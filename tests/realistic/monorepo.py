"""A generated repository with the shapes that public ones have, at their size."""

import json
from random import Random

from support import skill

NOUNS = ["queue", "ledger", "parser", "router", "cache", "worker", "schema", "index", "socket"]
VERBS = ["feeds", "guards", "mirrors", "drains", "replaces", "precedes", "wraps", "outlives"]
CHINESE = ["队列", "账本", "解析器", "路由", "缓存", "索引"]


def paragraph(random, label):
    """The label makes every sentence unlike all others."""
    sentences = []
    for number in range(4):
        subject, target, other = random.sample(NOUNS, 3)
        verb = random.choice(VERBS)
        sentences.append(f"In {label}x{number} the {subject} {verb} the {target} of each {other}.")
    return "\n".join(sentences)


def chinese_paragraph(random, label):
    sentences = []
    for number in range(4):
        subject, target = random.sample(CHINESE, 2)
        sentences.append(f"模块{label}x{number}的{subject}依赖于上游的{target}。")
    return "\n".join(sentences)


def handbook(name, sections, prose=paragraph):
    """Prose, rules, tables, links and code, in which a heading and an import are only text."""
    random = Random(name)
    blocks = [f"# The {name} handbook", "Never commit a secret."]
    for number in range(sections):
        label = f"{name}{number}"
        blocks += [
            f"## Service {label}",
            prose(random, f"{label}a"),
            f"- Please note that {label} is owned by one team, in order to keep reviews short.\n"
            f"- You must not restart {label} by hand; see [the runbook](docs/runbook.md).",
            f"### Settings of {label}",
            f"| Setting      | Value   |\n|--------------|---------|\n| {label}_port | {number} |",
            f"```sh\n# Not a heading in {label}\nnpm install @scope/{label}\n```",
            prose(random, f"{label}b"),
        ]
    return "\n\n".join(blocks) + "\n"


def write_monorepo(repo):
    """A large bridged AGENTS.md, a diamond of imports, linked skills, packages and MCP configs."""
    server = json.dumps({"mcpServers": {"docs": {"command": "docs-server"}}}, indent=2)
    repo.write(
        {
            "AGENTS.md": handbook("root", 70),
            "CLAUDE.md": "@AGENTS.md\n@docs/left.md\n@docs/right.md\n",
            "README.md": "# Shop\n\nIt sells things.\n",
            "docs/left.md": "The storefront is static.\n\n@common.md\n",
            "docs/right.md": "The till is a service.\n\n@common.md\n@gone.md\n",
            "docs/common.md": handbook("common", 2),
            "docs/runbook.md": "Page the owner.\n",
            "packages/api/AGENTS.md": handbook("api", 3),
            ".agents/skills/deploy/SKILL.md": skill("deploy"),
            ".agents/skills/review/SKILL.md": skill("review"),
            ".claude/rules/tests.md": '---\npaths: ["**/*.test.ts"]\n---\nUse real files.\n',
            ".cursor/rules/always.mdc": "---\nalwaysApply: true\n---\nUse pnpm.\n",
            ".github/copilot-instructions.md": "Prefer small changes.\n",
            ".mcp.json": server,
            ".cursor/mcp.json": server.replace("docs", "search"),
            "plugins/lint/.claude-plugin/plugin.json": '{"name": "lint"}',
            "plugins/lint/.mcp.json": server.replace("docs", "lint"),
        }
    )
    repo.link(".claude/skills", "../.agents/skills")
    repo.link("packages/api/CLAUDE.md", "AGENTS.md")
    repo.commit()
    return repo
