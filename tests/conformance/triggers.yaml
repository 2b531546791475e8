# Each case has the agents take one step: a `kind` of trigger and its `name`. `files` are written as
# in scenarios/, and $lines(N) is N lines of prose.

step-rules-and-nested-files:
  agents: [claude, copilot, gemini, opencode]
  kind: file
  name: web/ui/app.py
  files:
    "{AGENTS,CLAUDE,GEMINI}.md": $text
    web/ui/app.py: "x = 1\n"
    web/{AGENTS,CLAUDE,GEMINI}.md: "$lines(150)\n@shared.md\n\n<!-- $fill(400) -->\n"
    web/ui/{AGENTS,CLAUDE,GEMINI}.md: $lines(120)
    web/shared.md: $lines(40)
    api/{AGENTS,CLAUDE,GEMINI}.md: $lines(40)
    web/.claude/rules/nested.md: $lines(40)
    .claude/rules/python.md: "---\npaths: '**/*.py'\n---\n$lines(40)"
    .claude/rules/go.md: "---\npaths: '**/*.go'\n---\n$lines(40)"
    .github/instructions/python.instructions.md: "---\napplyTo: '**/*.py'\n---\n$lines(40)"

step-ways-to-write-a-pattern:
  agents: [claude, copilot]
  kind: file
  name: web/ui/app.py
  files:
    CLAUDE.md: $text
    web/ui/app.py: "x = 1\n"
    .claude/rules/a.md: "---\npaths: '*.py'\n---\n$lines(40)"
    .claude/rules/b.md: "---\npaths: web\n---\n$lines(40)"
    .claude/rules/c.md: "---\npaths: 'ui/**'\n---\n$lines(40)"
    .claude/rules/d.md: "---\npaths: 'ui/*.py'\n---\n$lines(40)"
    .claude/rules/e.md: "---\npaths: '/WEB/**/*.PY'\n---\n$lines(40)"
    .claude/rules/f.md: "---\npaths: './web/**'\n---\n$lines(40)"
    .claude/rules/g.md: "---\npaths: ['**/*.py', '!**/app.py']\n---\n$lines(40)"
    .claude/rules/h.md: "---\npaths: ['web/**', '!**/app.py']\n---\n$lines(40)"
    .claude/rules/i.md: "---\npaths: ['!**/*.ts']\n---\n$lines(40)"
    .claude/rules/j.md: "---\npaths: ['web/**/*.{ts,py}']\n---\n$lines(40)"
    .claude/rules/k.md: "---\npaths: 'web/*/'\n---\n$lines(40)"

step-copies-and-quotes:
  agents: [copilot]
  kind: file
  name: web/app.py
  files:
    AGENTS.md: $lines(40)
    web/app.py: "x = 1\n"
    web/AGENTS.md: "$lines(60)\n\"It's\" <a> & \"it's\" <b> & \"it's\" <c> & \"it's\" <d> & \"it's\" <e>\n"
    web/CLAUDE.md: "@AGENTS.md\n@../AGENTS.md\n"
    web/.claude/CLAUDE.md: $lines(40)

step-file-cut-by-model:
  agents: [claude]
  kind: file
  name: web/app.py
  files:
    .claude/settings.json: '{"model": "claude-sonnet-4-5"}'
    CLAUDE.md: $text
    web/app.py: "x = 1\n"
    web/CLAUDE.md: $lines(700)
    .claude/rules/python.md: "---\npaths: '**/*.py'\n---\n$lines(400)"

step-file-cut-by-default:
  agents: [claude, gemini]
  kind: file
  name: web/app.py
  files:
    "{CLAUDE,GEMINI}.md": $text
    web/app.py: "x = 1\n"
    web/{CLAUDE,GEMINI}.md: $lines(2100)

step-skill:
  agents: [claude, codex, copilot, gemini, opencode]
  kind: skill
  name: ship
  files:
    "{.claude,.agents}/skills/ship/references/{api,errors,limits}.md": $text
    "{.claude,.agents}/skills/ship/beside.md": $lines(40)
    "{.claude,.agents}/skills/ship/SKILL.md":
      "---\nname: ship\ndescription: $fill(300)\n---\n$lines(200)\n<!-- $fill(600) -->\n\n@docs/a.md\n@beside.md\n"
    docs/a.md: $lines(80)

step-skill-cut:
  agents: [claude, gemini, opencode]
  kind: skill
  name: ship
  files:
    "{.claude,.agents}/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships.\n---\n$lines(1000)"

step-command:
  agents: [claude, copilot]
  kind: command
  name: review
  files:
    .claude/commands/review.md: "---\ndescription: Reviews.\n---\n$lines(200)\n@docs/a.md\n@docs/b.md\n"
    docs/{a,b}.md: $lines(80)

step-gemini-command:
  agents: [gemini]
  kind: command
  name: git:review
  files:
    .gemini/commands/git/review.toml: "description = 'Reviews.'\nprompt = '''\n$lines(200)'''\n"

step-subagent:
  agents: [claude, copilot]
  kind: subagent
  name: lead
  files:
    .claude/agents/lead.md:
      "---\nname: lead\ndescription: Leads.\nskills: [one, two]\nmemory: project\n---\n$lines(100)"
    .claude/skills/{one,two,other}/SKILL.md: "---\nname: $name\ndescription: Does.\n---\n$lines(100)"
    .claude/agent-memory/lead/MEMORY.md: $lines(250)
