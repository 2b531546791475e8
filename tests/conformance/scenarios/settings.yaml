# What each agent's own settings and limits change.
codex-cut:
  agents: [codex]
  files: {AGENTS.md: "$text\n$fill(34000)\n"}
codex-cut-shared:
  agents: [codex]
  directory: app/web
  files:
    AGENTS.md: "$text\n$fill(32000)\n"
    app/AGENTS.md: "$text\n$fill(1500)\n"
    app/web/AGENTS.md: $text
codex-raised-limit:
  agents: [codex]
  files:
    AGENTS.md: "$text\n$fill(40000)\n"
    .codex/config.toml: "project_doc_max_bytes = 50000\n"
codex-override:
  agents: [claude, codex, copilot, opencode]
  files: {AGENTS.md: $text, AGENTS.override.md: $text}
codex-empty-override:
  agents: [codex]
  files: {AGENTS.md: $text, AGENTS.override.md: ""}
codex-fallback:
  agents: [codex]
  files:
    CLAUDE.md: $text
    .codex/config.toml: "project_doc_fallback_filenames = ['CLAUDE.md']\n"
codex-config-instructions:
  agents: [codex]
  files:
    .codex/config.toml: "developer_instructions = '$text'\n"
    .codex/agents/helper.toml: |
      name = 'helper'
      description = '$fill(120)'
      developer_instructions = '$text'
gemini-file-name-string:
  agents: [gemini]
  files:
    "{AGENTS,GEMINI,docs/RULES}.md": $text
    .gemini/settings.json: '{"context": {"fileName": "AGENTS.md"}}'
gemini-file-name-list:
  agents: [gemini]
  files:
    "{AGENTS,GEMINI,docs/RULES}.md": $text
    .gemini/settings.json: '{"context": {"fileName": ["AGENTS.md", "docs/RULES.md"]}}'
gemini-old-setting:
  agents: [gemini]
  files:
    "{AGENTS,GEMINI}.md": $text
    .gemini/settings.json: '{"contextFileName": "AGENTS.md"}'
gemini-settings-from-subdirectory:
  agents: [gemini]
  directory: app
  files:
    "{AGENTS,GEMINI,app/GEMINI}.md": $text
    .gemini/settings.json: '{"context": {"fileName": "AGENTS.md"}}'
session-start-hook:
  agents: [claude, copilot]
  files:
    .claude/settings.json: |
      {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo $fill(300)"}]}]}}
output-style:
  agents: [claude]
  files:
    .claude/settings.json: '{"outputStyle": "terse"}'
    .claude/output-styles/terse.md: "$skill(keep-coding-instructions: true)"
opencode-instructions:
  agents: [opencode]
  files:
    "{AGENTS,CONTRIBUTING,docs/{style,tests}}.md": $text
    opencode.json: '{"instructions": ["CONTRIBUTING.md", "docs/*.md"]}'
claude-nearly-right-yaml:
  agents: [claude]
  files:
    .claude/rules/list.md: "---\npaths:\n  - **/*.c\n---\n$text"
    .claude/rules/tab.md: "---\npaths:\n\t- src/**\n---\n$text"
    .claude/rules/quote.md: "---\ndescription: \"a\" b\npaths: src/**\n---\n$text"
    .claude/rules/empty.md: "---\npaths: []\n---\n$text"
claude-settings-from-subdirectory:
  agents: [claude]
  directory: sub
  files:
    sub/CLAUDE.md: $text
    .claude/rules/style.md: $text
    .claude/settings.json: '{"claudeMdExcludes": ["**/style.md"]}'
claude-empty-file:
  agents: [claude]
  files: {CLAUDE.md: "", AGENTS.md: $text}
