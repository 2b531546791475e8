# Which instruction files load. ../scenario_files.py explains the format.
claude-md-alone:
  files: {CLAUDE.md: $text}
agents-md-alone:
  files: {AGENTS.md: $text}
gemini-md-alone:
  files: {GEMINI.md: $text}
claude-and-agents:
  files: {CLAUDE.md: $text, AGENTS.md: $text}
dot-claude-claude-md:
  files: {.claude/CLAUDE.md: $text}
dot-claude-and-agents:
  agents: [claude, copilot]
  files: {.claude/CLAUDE.md: $text, AGENTS.md: $text}
local-and-agents:
  agents: [claude, copilot]
  files: {CLAUDE.local.md: $text, AGENTS.md: $text}
dot-claude-agents-md:
  agents: [claude, copilot]
  files: {.claude/AGENTS.md: $text, AGENTS.md: $text}
every-file:
  files:
    "{,sub/}{CLAUDE,AGENTS,GEMINI}.md": $text
    "{CLAUDE.local.md,CONTEXT.md,.cursorrules}": $text
    .claude/{CLAUDE.md,rules/style.md}: $text
    .gemini/GEMINI.md: $text
    .github/copilot-instructions.md: $text
    .cursor/rules/style.mdc: $text
    .claude/skills/in-claude/SKILL.md: $skill
    .agents/skills/in-agents/SKILL.md: $skill
    .codex/skills/in-codex/SKILL.md: $skill
    .gemini/skills/in-gemini/SKILL.md: $skill
    .github/skills/in-github/SKILL.md: $skill
    .cursor/skills/in-cursor/SKILL.md: $skill
    .opencode/skills/in-opencode/SKILL.md: $skill
    sub/.claude/skills/below-claude/SKILL.md: $skill
    sub/.agents/skills/below-agents/SKILL.md: $skill
    .claude/commands/ship.md: $skill
    .claude/agents/claude-helper.md: $skill
    .gemini/agents/gemini-helper.md: $skill
    .github/agents/github-helper.md: $skill
    .opencode/agents/opencode-helper.md: $skill
lower-case-names:
  files: {claude.md: $text, agents.md: $text, gemini.md: $text}
symlinked-instructions:
  files: {AGENTS.md: $text}
  links: {CLAUDE.md: AGENTS.md, GEMINI.md: AGENTS.md}
claude-imports-agents:
  agents: [claude, copilot]
  files: {CLAUDE.md: "$text\n@AGENTS.md\n", AGENTS.md: $text}
subdirectory-launch:
  directory: app/web
  files:
    "{,app/,app/web/,app/web/ui/,lib/}{CLAUDE,AGENTS,GEMINI}.md": $text
    "{,app/,app/web/,app/web/ui/,lib/}{.claude/rules/style,.github/copilot-instructions}.md": $text
    "{.claude/skills/root-c,.agents/skills/root-a}/SKILL.md": $skill
    app/{.claude/skills/app-c,.agents/skills/app-a}/SKILL.md: $skill
    app/web/{.claude/skills/web-c,.agents/skills/web-a}/SKILL.md: $skill
    app/web/ui/{.claude/skills/ui-c,.agents/skills/ui-a}/SKILL.md: $skill
    lib/{.claude/skills/lib-c,.agents/skills/lib-a}/SKILL.md: $skill
root-claude-sub-agents:
  agents: [claude]
  directory: app
  files: {CLAUDE.md: $text, app/AGENTS.md: $text}
root-agents-sub-claude:
  agents: [claude]
  directory: app
  files: {AGENTS.md: $text, app/CLAUDE.md: $text}
gitignored:
  files:
    "{CLAUDE,CLAUDE.local,AGENTS,GEMINI}.md": $text
    .gitignore: "*.md\n"
comments-and-frontmatter:
  files:
    "{CLAUDE,AGENTS,GEMINI}.md": |
      ---
      title: The frontmatter of $name, $fill(40)
      ---
      $text

      <!-- A comment of one line in $name, $fill(80) -->

      <!--
      A comment of three lines in $name, $fill(160)
      -->

      Before <!-- a comment within a line of $name, $fill(60) --> and after.

      ```
      <!-- A comment in a fence of $name, $fill(120) -->
      ```
