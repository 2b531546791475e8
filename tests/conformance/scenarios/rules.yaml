# Which rules load at startup, and which wait for a matching file.
rules:
  agents: [claude, copilot]
  files:
    .claude/rules/{plain.md,two/deep/nested.md,other.mdc}: $text
    .claude/rules/list.md: "---\npaths:\n  - 'src/**'\n---\n$text"
    .claude/rules/string.md: "---\npaths: 'src/**'\n---\n$text"
    .claude/rules/commas.md: "---\npaths: src/**, lib/**\n---\n$text"
    .claude/rules/empty-list.md: "---\npaths: []\n---\n$text"
    .claude/rules/no-value.md: "---\npaths:\n---\n$text"
    .claude/rules/all-files.md: "---\npaths: ['**/*']\n---\n$text"
    .claude/rules/two-stars.md: "---\npaths: ['**']\n---\n$text"
    .claude/rules/one-star.md: "---\npaths: ['*']\n---\n$text"
    .claude/rules/unquoted.md: "---\npaths: **/*.kt\n---\n$text"
    .claude/rules/unquoted-item.md: "---\npaths:\n  - **/*.kt\n---\n$text"
    .claude/rules/unquoted-braces.md: "---\npaths: {src,lib}/**/*.ts\n---\n$text"
    .claude/rules/colon-elsewhere.md: "---\ndescription: Scope: tests\npaths: ['src/**']\n---\n$text"
    .claude/rules/comment-above.md: "<!-- generated -->\n---\npaths: ['src/**']\n---\n$text"
    .claude/rules/blank-above.md: "\n---\npaths: ['src/**']\n---\n$text"
    .claude/rules/bom.md: "\uFEFF---\npaths: ['src/**']\n---\n$text"
    .claude/rules/crlf.md: "---\r\npaths:\r\n  - 'src/**'\r\n---\r\n$text\r\n"
    .claude/rules/globs.md: "---\nglobs: 'src/**'\n---\n$text"
    .claude/rules/apply-to.md: "---\napplyTo: 'src/**'\n---\n$text"
rule-imports:
  agents: [claude, copilot]
  files:
    CLAUDE.md: "$text\n@docs/has-paths.md\n"
    .claude/rules/scoped.md: "---\npaths: ['src/**']\n---\n$text\n@../../docs/from-scoped.md\n"
    .claude/rules/always.md: "$text\n@../../docs/from-always.md\n"
    docs/has-paths.md: "---\npaths: ['src/**']\n---\n$text"
    docs/from-{scoped,always}.md: $text
claude-md-excludes:
  agents: [claude, copilot]
  files:
    "{CLAUDE,.claude/rules/{anywhere,relative}}.md": $text
    .claude/settings.json: |
      {"claudeMdExcludes": ["**/rules/anywhere.md", ".claude/rules/relative.md"]}
apply-to:
  agents: [copilot]
  files:
    .github/instructions/none.instructions.md: $text
    .github/instructions/{two-stars.instructions,deep/nested.instructions,wrong-suffix}.md:
      "---\napplyTo: '**'\ndescription: About $name, $fill(60)\n---\n$text"
    .github/instructions/one-star.instructions.md: "---\napplyTo: '*'\n---\n$text"
    .github/instructions/all-files.instructions.md: "---\napplyTo: '**/*'\n---\n$text"
    .github/instructions/list.instructions.md: "---\napplyTo: ['**/*.go', '**/*.rs']\n---\n$text"
    .github/instructions/list-all.instructions.md: "---\napplyTo: ['**']\n---\n$text"
    .github/instructions/commas-all.instructions.md: "---\napplyTo: '**/*.go,**'\n---\n$text"
    .github/instructions/scoped.instructions.md: "---\napplyTo: '**/*.go'\n---\n$text"
    .github/instructions/described.instructions.md: "---\ndescription: On releases\n---\n$text"
    .github/instructions/unquoted.instructions.md: "---\napplyTo: **/*.go\n---\n$text"
    .github/instructions/unquoted-all.instructions.md: "---\napplyTo: **\n---\n$text"
    .github/instructions/empty.instructions.md: "---\napplyTo: ''\n---\n$text"
    .github/instructions/excluded.instructions.md:
      "---\napplyTo: '**'\nexcludeAgent: coding-agent\n---\n$text"
