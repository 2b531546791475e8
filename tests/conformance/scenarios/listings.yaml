# Which skills, commands and subagents are listed, and how much of each.
skills-in-claude:
  agents: [claude]
  files:
    .claude/skills/{plain,plain/two/deep/inner,group/grouped}/SKILL.md: $skill
    .claude/skills/lower/skill.md: $skill
    .claude/skills/bom/SKILL.md: "\uFEFF$skill"
    .claude/skills/crlf/SKILL.md: "---\r\nname: crlf\r\ndescription: $fill(60)\r\n---\r\n$text\r\n"
    .claude/skills/no-description/SKILL.md: "---\nname: $name\n---\n$fill(70)\n\n$text"
    .claude/skills/no-name/SKILL.md: "---\ndescription: $fill(60)\n---\n$text"
    .claude/skills/no-frontmatter/SKILL.md: "# A title\n\n$text"
    .claude/skills/other-folder/SKILL.md: "---\nname: renamed\ndescription: $fill(60)\n---\n$text"
    .claude/skills/colon/SKILL.md: "---\nname: $name\ndescription: Scope: $fill(60)\n---\n$text"
    .claude/skills/hash/SKILL.md: "---\nname: $name\ndescription: Closes bug #7 $fill(90)\n---\n$text"
    .claude/skills/manual/SKILL.md: "$skill(disable-model-invocation: true)"
    .claude/skills/hidden/SKILL.md: "$skill(user-invocable: false)"
    .claude/skills/one-hint/SKILL.md: "$skill(argument-hint: [path])"
    .claude/skills/two-hints/SKILL.md: "$skill(argument-hint: [from] [to])"
    .claude/skills/when/SKILL.md: "$skill(when_to_use: Before a release is tagged, and after a build has failed twice)"
    .claude/skills/paths/SKILL.md: "$skill(paths: ['src/**'])"
    .claude/skills/broken/SKILL.md: "$skill(extra: [\n  - })"
skills-in-agents:
  agents: [codex, gemini, copilot, opencode]
  files:
    .agents/skills/{plain,plain/two/deep/inner,group/grouped}/SKILL.md: $skill
    .agents/skills/lower/skill.md: $skill
    .agents/skills/bom/SKILL.md: "\uFEFF$skill"
    .agents/skills/crlf/SKILL.md: "---\r\nname: crlf\r\ndescription: $fill(60)\r\n---\r\n$text\r\n"
    .agents/skills/no-description/SKILL.md: "---\nname: $name\n---\n$fill(70)\n\n$text"
    .agents/skills/no-name/SKILL.md: "---\ndescription: $fill(60)\n---\n$text"
    .agents/skills/no-frontmatter/SKILL.md: "# A title\n\n$text"
    .agents/skills/other-folder/SKILL.md: "---\nname: renamed\ndescription: $fill(60)\n---\n$text"
    .agents/skills/colon/SKILL.md: "---\nname: $name\ndescription: Scope: $fill(60)\n---\n$text"
    .agents/skills/hash/SKILL.md: "---\nname: $name\ndescription: Closes bug #7 $fill(90)\n---\n$text"
    .agents/skills/manual/SKILL.md: "$skill(disable-model-invocation: true)"
    .agents/skills/hidden/SKILL.md: "$skill(user-invocable: false)"
    .agents/skills/one-hint/SKILL.md: "$skill(argument-hint: [path])"
    .agents/skills/two-hints/SKILL.md: "$skill(argument-hint: [from] [to])"
    .agents/skills/when/SKILL.md: "$skill(when_to_use: Before a release is tagged, and after a build has failed twice)"
    .agents/skills/paths/SKILL.md: "$skill(paths: ['src/**'])"
    .agents/skills/broken/SKILL.md: "$skill(extra: [\n  - })"

skill-links-in-claude:
  agents: [claude]
  files: {shared/linked-file.md: $skill, shared/linked-folder/SKILL.md: $skill}
  links:
    .claude/skills/linked-file/SKILL.md: ../../../shared/linked-file.md
    .claude/skills/linked-folder: ../../shared/linked-folder
skill-links-in-agents:
  agents: [codex, gemini, copilot, opencode]
  files: {shared/linked-file.md: $skill, shared/linked-folder/SKILL.md: $skill}
  links:
    .agents/skills/linked-file/SKILL.md: ../../../shared/linked-file.md
    .agents/skills/linked-folder: ../../shared/linked-folder

skill-lengths-in-claude:
  agents: [claude]
  files:
    .claude/skills/long/SKILL.md: "---\nname: $name\ndescription: $fill(1100)\n---\n$text"
    .claude/skills/longer/SKILL.md: "---\nname: $name\ndescription: $fill(2000)\n---\n$text"
skill-lengths-in-agents:
  agents: [codex, gemini, copilot, opencode]
  files:
    .agents/skills/long/SKILL.md: "---\nname: $name\ndescription: $fill(1100)\n---\n$text"
    .agents/skills/longer/SKILL.md: "---\nname: $name\ndescription: $fill(2000)\n---\n$text"

forty-skills-in-claude:
  agents: [claude]
  files:
    .claude/skills/task-{01..40}/SKILL.md: "---\nname: $name\ndescription: $fill(600)\n---\n$text"
forty-skills-in-agents:
  agents: [codex, gemini, copilot, opencode]
  files:
    .agents/skills/task-{01..40}/SKILL.md: "---\nname: $name\ndescription: $fill(600)\n---\n$text"

forty-skills-200k-model:
  agents: [claude]
  model: claude-sonnet-4-5
  files:
    .claude/skills/task-{01..40}/SKILL.md: "---\nname: $name\ndescription: $fill(600)\n---\n$text"
    .contextcap.yaml: "context_window: 200000\n"
forty-skills-with-descriptions:
  agents: [codex]
  files:
    .agents/skills/task-{01..40}/SKILL.md: "---\nname: $name\ndescription: $fill(600)\n---\n$text"
    .codex/config.toml: "features.omit_skill_descriptions = false\n"
hundred-skills:
  agents: [claude]
  files:
    .claude/skills/task-{001..100}/SKILL.md: "---\nname: $name\ndescription: $fill(600)\n---\n$text"
hundreds-of-everything:
  files:
    .claude/skills/job-{001..150}/SKILL.md: &wordy "---\nname: $name\ndescription: $fill(240)\n---\n$text"
    .agents/skills/task-{001..150}/SKILL.md: *wordy
    .claude/commands/do-{001..120}.md: *wordy
    .claude/agents/helper-{001..100}.md: *wordy
codex-opt-out:
  agents: [codex]
  files:
    .agents/skills/{offered,withheld}/SKILL.md: $skill
    .agents/skills/withheld/agents/openai.yaml: "policy:\n  allow_implicit_invocation: false\n"
copilot-description-limit:
  agents: [copilot]
  files:
    .github/skills/below/SKILL.md: "---\nname: $name\ndescription: $fill(1000)\n---\n$text"
    .github/skills/at/SKILL.md: "---\nname: $name\ndescription: $fill(1024)\n---\n$text"
    .github/skills/above/SKILL.md: "---\nname: $name\ndescription: $fill(1025)\n---\n$text"
    .github/skills/quoted/SKILL.md:
      "---\nname: $name\ndescription: 'Scope: tests'\nargument-hint: '[path]'\n---\n$text"
    .github/skills/bare/SKILL.md: "---\nname: $name\n---\n$fill(300)\n\n$fill(1500)\n"

commands:
  agents: [claude, copilot, opencode]
  files:
    .claude/commands/{plain,git/nested}.md: "---\ndescription: $fill(60)\n---\n$text"
    .claude/commands/bare.md: "$fill(200)\n\n$text"
    .claude/commands/manual.md: "---\ndescription: $fill(60)\ndisable-model-invocation: true\n---\n$text"
    .claude/commands/one-hint.md: "---\ndescription: $fill(60)\nargument-hint: [path]\n---\n$text"
    .claude/commands/two-hints.md: "---\ndescription: $fill(60)\nargument-hint: [from] [to]\n---\n$text"
gemini-commands:
  agents: [gemini]
  files:
    .gemini/commands/ship.toml: "description = '$fill(60)'\nprompt = '$text'\n"
subagents:
  agents: [claude, copilot]
  files:
    .claude/agents/plain.md: "$skill(tools: Read, Grep, Glob, Bash, Edit, Write, WebFetch)"
    .claude/agents/team/nested.md: $skill
    .claude/agents/colon.md: "---\nname: $name\ndescription: Scope: tests\n---\n$text"
    .claude/agents/no-description.md: "---\nname: $name\n---\n$text"
    .claude/agents/no-name.md: "---\ndescription: $fill(60)\n---\n$text"
    .claude/agents/long.md: "---\nname: $name\ndescription: $fill(3000)\n---\n$text"
    .claude/agents/examples.md: |
      ---
      name: $name
      description: Reviews a change. For instance:
      <example>
      Context: a branch is ready
      user: "look it over"
      </example>
      ---
      $text
subagent-duplicates:
  agents: [claude, copilot]
  files:
    .claude/agents/first.md: "---\nname: twin\ndescription: $fill(60)\n---\n$text"
    .claude/agents/second.md: "---\nname: twin\ndescription: $fill(200)\n---\n$text"

skill-without-a-folder:
  agents: [codex, gemini, copilot, opencode]
  files:
    .agents/skills/SKILL.md: $skill
    .agents/skills/beside/SKILL.md: $skill
subagent-hooks:
  agents: [claude, copilot]
  files:
    .claude/agents/none.md: "$skill(model: sonnet)"
    .claude/agents/empty.md: "$skill(hooks: {})"
    .claude/agents/command.md: &hooked
      "$skill(hooks: {PostToolUse: [{matcher: Edit, hooks: [{type: command, command: 'true'}]}]})"
    .claude/agents/prompt.md:
      "$skill(hooks: {PostToolUse: [{matcher: Edit, hooks: [{type: prompt, prompt: Check.}]}]})"
    .claude/agents/stop.md: "$skill(hooks: {Stop: [{hooks: [{type: command, command: 'true'}]}]})"
    .github/agents/own.md: *hooked
