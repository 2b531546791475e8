# What contextcap 0.3.0 offers. Written by scripts/record_release.py.
commands:
  check:
    -h --help: switch
    --format: [text, json, sarif, junit, github, gitlab, markdown]
    --output: value
    --select: value
    --ignore: value
    --strict: switch
    --all: switch
    --staged: switch
    --base: value
    --new-only: switch
    --history: switch
    --no-baseline: switch
    --fix: switch
    --diff: switch
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  init:
    -h --help: switch
    --dry-run: switch
    -y --yes: switch
    --no-pre-commit: switch
    --no-workflow: switch
    --agent-hooks: switch
    --agent: value
    --tokenizer: value
    --repo: value
    --package: value
    --rev: value
  baseline:
    -h --help: switch
    --tighten: switch
    --dry-run: switch
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  rule:
    -h --help: switch
  config:
    -h --help: switch
    --format: [text, json]
    --config: value
  report:
    -h --help: switch
    --format: [text, json, markdown, html]
    --output: value
    --all: switch
    --context-window: value
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  why:
    -h --help: switch
    --format: [text, json]
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  history:
    -h --help: switch
    --since: value
    --format: [text, json, markdown, html]
    --output: value
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  measure:
    -h --help: switch
    --format: [text, json]
    --model: value
    --timeout: value
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  mcp:
    -h --help: switch
  mcp snapshot:
    -h --help: switch
    -y --yes: switch
    --from: value
    --timeout: value
    --agent: value
    --config: value
  mvtt:
    -h --help: switch
    --format: [text, markdown, json]
    --tokenizer: [cl100k_base, o200k_base, chars, claude]
  fit:
    -h --help: switch
    --budget: value
    --write: switch
    --brief: switch
    --keep: value
    --logs: value
    --strict: switch
    --detail-dir: value
    --no-diff: switch
    --format: [text, json]
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  extract:
    -h --help: switch
    -i --input: value
    -d --detail-dir: value
    -r --detail-ref: value
    -o --output: value
    -v --verbose: switch
    --keep-constraints: switch
    --force: switch
    --format: [json, text]
    --tokenizer: [cl100k_base, o200k_base, chars, claude]
  compress:
    -h --help: switch
    -i --input: value
    -l --level: [light, medium, aggressive]
    -o --output: value
    -v --verbose: switch
    --force: switch
    --format: [json, text]
    --tokenizer: [cl100k_base, o200k_base, chars, claude]
  classify:
    -h --help: switch
    -p --path: value
    -c --content: value
    -d --detailed: switch
    --format: [json, text]
  compliance:
    -h --help: switch
    --path: value
    --claude-md-path: value
    --format: [json, table]
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  trace:
    -h --help: switch
    --format: [text, json, sarif, junit, github, gitlab, markdown, html]
    --output: switch
    --select: value
    --ignore: value
    --strict: switch
    --tokenizer: value
    --config: value
    --no-cache: switch
  usage:
    -h --help: switch
    --logs: value
    --since: value
    --format: [text, json, markdown, html]
    --output: value
    --agent: value
    --tokenizer: value
    --config: value
    --no-cache: switch
  agent-hook:
    -h --help: switch
    --agent: value
  lsp:
    -h --help: switch
    --stdio: switch
choices:
  --agent: [claude, codex, gemini, cursor, copilot, opencode]
  --tokenizer: [cl100k_base, o200k_base, chars, claude]
exit_codes:
  --version: 0
  no-such-command: 2
  check: 1
  check --no-such-flag: 2
  check --base no-such-ref: 2
  check --config no-such-file.yaml: 2
  check --select import-cycle: 0
  check --select mvtt-missing: 0
  check --select mvtt-missing --strict: 1
  check --ignore *: 0
  check --output json=CLAUDE.md/report.json: 3
  rule file-budget: 0
  rule no-such-rule: 2
  init --dry-run: 0
  baseline --dry-run: 0
  fit --budget 1: 1
  extract -i no-such-file.md -d details: 1
  compress -i no-such-file.md: 1
  classify -p no-such-file.md: 1
  compliance: 1
  mcp snapshot no-such-server: 2
  check --new-only: 2
  check --base HEAD --new-only: 0
  config: 0
  history: 0
  trace logs/run.jsonl: 1
  trace no-such-file.jsonl: 2
  usage --logs logs: 0
  check --history: 1
  fit --logs logs: 1
  report --all: 0
rules:
- startup-budget
- file-budget
- trigger-budget
- plugin-budget
- startup-growth
- startup-unmeasured
- line-count
- line-length
- link-broken
- import-missing
- import-depth
- import-cycle
- import-punctuation
- import-local
- reference-removed
- reference-missing
- reference-unproven
- command-missing
- name-missing
- version-stale
- file-unreadable
- file-malformed
- file-filtered
- file-untracked
- rule-unscoped
- skill-frontmatter
- skill-no-actions
- passive-has-actions
- duplicate-content
- instructions-truncated
- instructions-shadowed
- listing-overflow
- glob-unmatched
- mirror-drift
- settings-ignored
- name-collision
- hidden-text
- context-lost
- constraint-lost
- gate-loosened
- baseline-renamed
- baseline-loose
- mcp-invalid
- mcp-unmeasured
- mcp-stale
- mcp-budget
- mvtt-total-budget
- mvtt-file-budget
- mvtt-shared-budget
- mvtt-change-budget
- mvtt-active-change
- mvtt-invalid
- mvtt-config
- mvtt-missing
- mvtt-unused
- mvtt-duplicate
- run-budget
- result-budget
- handoff-budget
- run-compacted
- result-repeated
- handoff-unsourced
hooks:
  contextcap:
    entry: contextcap-hook
    exit_code: 1
    finds:
    - duplicate-content
    - file-budget
    - glob-unmatched
    - import-depth
    - import-missing
    - instructions-truncated
    - line-count
    - line-length
    - listing-overflow
    - mcp-budget
    - mcp-unmeasured
    - mvtt-config
    - mvtt-file-budget
    - mvtt-missing
    - mvtt-unused
    - passive-has-actions
    - plugin-budget
    - skill-frontmatter
    - startup-budget
    - trigger-budget
  contextcap-compliance:
    entry: contextcap-compliance
    exit_code: 1
    finds:
    - duplicate-content
    - import-missing
    - line-count
    - passive-has-actions
    - skill-frontmatter
  contextcap-line-length:
    entry: contextcap-line-length
    exit_code: 1
    finds: [line-count, line-length]
  contextcap-imports:
    entry: contextcap-imports
    exit_code: 1
    finds: [import-depth, import-missing]
  contextcap-duplicates:
    entry: contextcap-duplicates
    exit_code: 0
    finds: [duplicate-content]
  contextcap-tokens:
    entry: contextcap-tokens
    exit_code: 1
    finds:
    - file-budget
    - instructions-truncated
    - listing-overflow
    - mcp-budget
    - mcp-unmeasured
    - mvtt-config
    - mvtt-file-budget
    - plugin-budget
    - startup-budget
    - trigger-budget
console_scripts:
- contextcap
- contextcap-hook
- contextcap-compliance
- contextcap-line-length
- contextcap-imports
- contextcap-duplicates
- contextcap-tokens
action:
  inputs:
    working-directory: .
    config: ''
    policy-package: ''
    base: ''
    strict: 'false'
    new-only: 'false'
    history: 'false'
    args: ''
    transcripts: ''
    sarif-file: ''
    junit-file: ''
    json-file: ''
    upload-sarif: 'false'
    comment: 'false'
    token: ${{ github.token }}
    python: ''
  outputs:
  - result
  - status
  - startup-tokens
  - growth
  - base
  - errors
  - warnings
  - notes
  - sarif-file
  - junit-file
  - json-file
functions:
- contextcap.cli.main
- contextcap.ContextcapError
- contextcap.RunError
- contextcap.UsageError
- contextcap.baseline
- contextcap.check
- contextcap.check_compliance
- contextcap.classify
- contextcap.compress
- contextcap.effective_config
- contextcap.extract
- contextcap.fit
- contextcap.measure_agents
- contextcap.measure_mvtt
- contextcap.report
- contextcap.startup_history
- contextcap.trace
- contextcap.usage
- contextcap.why
config:
  keys:
  - extends
  - tokenizer
  - agents
  - exclude
  - budgets.startup.warn
  - budgets.startup.fail
  - budgets.file.warn
  - budgets.file.fail
  - budgets.on_demand.warn
  - budgets.on_demand.fail
  - budgets.mcp_server.warn
  - budgets.mcp_server.fail
  - budgets.run.warn
  - budgets.tool_result.warn
  - budgets.handoff.fail
  - budgets.trigger.warn
  - budgets.trigger.fail
  - budgets.plugin.warn
  - budgets.plugin.fail
  - max_lines
  - max_skill_lines
  - max_line_length
  - min_duplicate_tokens
  - min_procedure_tokens
  - max_growth
  - context_window
  - limits.claude.import_hops
  - limits.claude.description_characters
  - limits.claude.listing_characters
  - limits.claude.mcp_description_characters
  - limits.claude.outside_imports
  - limits.claude.touched_file_characters
  - limits.codex.instruction_bytes
  - limits.codex.description_characters
  - limits.codex.listing_characters
  - limits.gemini.import_hops
  - limits.copilot.import_hops
  - limits.copilot.description_characters
  - limits.copilot.listing_characters
  - mcp.schemas
  - rules.line-length
  - rules.skill-no-actions
  - overrides.0.files
  - overrides.0.budgets.file.fail
  - overrides.0.max_lines
  - overrides.0.max_skill_lines
  - overrides.0.max_line_length
  - overrides.0.rules.import-depth
  finds:
    file-budget .agents/skills/cancel/SKILL.md: error
    startup-budget: error
    skill-frontmatter .agents/skills/cancel/SKILL.md: error
    mvtt-file-budget .ai-agents/knowledge/project/routes.md: error
    trigger-budget: error
    skill-frontmatter .claude/skills/cancel/SKILL.md: error
    mcp-budget: error
    file-budget AGENTS.md: error
    line-count AGENTS.md: error
    line-length AGENTS.md: error
    startup-growth: error
    import-missing CLAUDE.md: error
    line-count CLAUDE.md: error
    passive-has-actions CLAUDE.md: error
    file-budget docs/tides.md: error
    line-length docs/tides.md: error
    instructions-truncated freight/AGENTS.md: error
    plugin-budget: error
    listing-overflow: warning
    line-count .agents/skills/cancel/SKILL.md: warning
    mvtt-config .ai-agents/config.yaml: warning
    mvtt-file-budget .ai-agents/knowledge/project/faults.md: warning
    mvtt-missing .ai-agents/registry.yaml: warning
    mvtt-file-budget .ai-agents/workspace/project-context.yaml: warning
    file-budget .claude/rules/fares.md: warning
    glob-unmatched .claude/rules/fares.md: warning
    file-budget .claude/skills/cancel/SKILL.md: warning
    file-budget .claude/skills/history/SKILL.md: warning
    duplicate-content AGENTS.md: warning
    file-budget CLAUDE.md: warning
    import-depth docs/tides.md: warning
    file-budget freight/CLAUDE.md: warning
    line-count freight/CLAUDE.md: warning
    file-budget kit/skills/berth/SKILL.md: warning
    skill-frontmatter kit/skills/berth/SKILL.md: warning
    file-budget kit/skills/berth/depths.md: warning
    mvtt-unused .ai-agents/knowledge/project/unused.md: note
    mcp-unmeasured .mcp.json: note
  hides:
  - line-count .claude/skills/cancel/SKILL.md
  - skill-no-actions .claude/skills/history/SKILL.md
json:
  check --format json --base HEAD~1:
    base: [object]
    base.commit: [string]
    base.ref: [string]
    findings: [array]
    findings[]: [object]
    findings[].agents: [array]
    findings[].agents[]: [string]
    findings[].column: [integer]
    findings[].confidence: [string]
    findings[].help: [string]
    findings[].line: [integer]
    findings[].message: [string]
    findings[].new: [boolean]
    findings[].path: [string]
    findings[].related: [array]
    findings[].related[]: [object]
    findings[].related[].line: [integer]
    findings[].related[].message: [string]
    findings[].related[].path: [string]
    findings[].rule: [string]
    findings[].severity: [string]
    linked: [object]
    linked.base_tokens: [integer]
    linked.changes: [array]
    linked.tokens: [integer]
    loads: [array]
    loads[]: [object]
    loads[].agent: [string]
    loads[].base_startup_tokens: [integer]
    loads[].changes: [array]
    loads[].changes[]: [object]
    loads[].changes[].after: [integer]
    loads[].changes[].before: [integer]
    loads[].changes[].path: [string]
    loads[].changes[].renamed_from: ['null']
    loads[].directory: [string]
    loads[].items: [array]
    loads[].items[]: [object]
    loads[].items[].kind: [string]
    loads[].items[].name: [string]
    loads[].items[].path: [string]
    loads[].items[].tokens: [integer]
    loads[].items[].via: ['null', string]
    loads[].items[].when: [string]
    loads[].overhead_tokens: [integer]
    loads[].startup_tokens: [integer]
    loads[].status: [string]
    loads[].triggers: [array]
    loads[].triggers[]: [object]
    loads[].triggers[].kind: [string]
    loads[].triggers[].name: [string]
    loads[].triggers[].paths: [array]
    loads[].triggers[].paths[]: [string]
    loads[].triggers[].tokens: [integer]
    loads[].unmeasured_servers: [array]
    loads[].unmeasured_servers[]: [string]
    passed: [boolean]
    plugins: [array]
    plugins[]: [object]
    plugins[].agent: [string]
    plugins[].base_startup_tokens: [integer]
    plugins[].changes: [array]
    plugins[].items: [array]
    plugins[].items[]: [object]
    plugins[].items[].kind: [string]
    plugins[].items[].name: [string]
    plugins[].items[].path: [string]
    plugins[].items[].tokens: [integer]
    plugins[].items[].via: ['null', string]
    plugins[].items[].when: [string]
    plugins[].listing_share: [number]
    plugins[].name: [string]
    plugins[].path: [string]
    plugins[].startup_tokens: [integer]
    plugins[].status: [string]
    schema_version: [integer]
    status: [string]
    summary: [object]
    summary.baselined: [integer]
    summary.errors: [integer]
    summary.notes: [integer]
    summary.suppressed: [integer]
    summary.warnings: [integer]
    tokenizer: [string]
  report --format json:
    context_window: [integer]
    directory: [string]
    failures: [array]
    failures[]: [object]
    failures[].line: [integer]
    failures[].message: [string]
    failures[].path: [string]
    failures[].rule: [string]
    failures[].severity: [string]
    largest_files: [array]
    largest_files[]: [object]
    largest_files[].agents: [array]
    largest_files[].agents[]: [string]
    largest_files[].path: [string]
    largest_files[].tokens: [integer]
    largest_files[].when: [string]
    loads: [array]
    loads[]: [object]
    loads[].agent: [string]
    loads[].budget: [object]
    loads[].budget.fail: [integer]
    loads[].budget.warn: [integer]
    loads[].categories: [object]
    loads[].categories.framing: [object]
    loads[].categories.framing.on_demand_tokens: [integer]
    loads[].categories.framing.startup_tokens: [integer]
    loads[].categories.imports: [object]
    loads[].categories.imports.on_demand_tokens: [integer]
    loads[].categories.imports.startup_tokens: [integer]
    loads[].categories.instructions: [object]
    loads[].categories.instructions.on_demand_tokens: [integer]
    loads[].categories.instructions.startup_tokens: [integer]
    loads[].categories.linked: [object]
    loads[].categories.linked.on_demand_tokens: [integer]
    loads[].categories.linked.startup_tokens: [integer]
    loads[].categories.listings: [object]
    loads[].categories.listings.on_demand_tokens: [integer]
    loads[].categories.listings.startup_tokens: [integer]
    loads[].categories.mcp: [object]
    loads[].categories.mcp.on_demand_tokens: [integer]
    loads[].categories.mcp.startup_tokens: [integer]
    loads[].categories.rules: [object]
    loads[].categories.rules.on_demand_tokens: [integer]
    loads[].categories.rules.startup_tokens: [integer]
    loads[].categories.skills: [object]
    loads[].categories.skills.on_demand_tokens: [integer]
    loads[].categories.skills.startup_tokens: [integer]
    loads[].claude_estimate: [object]
    loads[].claude_estimate.on_demand_tokens: [integer]
    loads[].claude_estimate.startup_tokens: [integer]
    loads[].claude_estimate.window_share: [number]
    loads[].context_window: [integer]
    loads[].directory: [string]
    loads[].import_tree: [array]
    loads[].import_tree[]: [object]
    loads[].import_tree[].depth: [integer]
    loads[].import_tree[].kind: [string]
    loads[].import_tree[].name: [string]
    loads[].import_tree[].path: [string]
    loads[].import_tree[].tokens: [integer]
    loads[].import_tree[].total_tokens: [integer]
    loads[].import_tree[].via: ['null', string]
    loads[].import_tree[].when: [string]
    loads[].items: [array]
    loads[].items[]: [object]
    loads[].items[].category: [string]
    loads[].items[].claude_estimate: [integer]
    loads[].items[].kind: [string]
    loads[].items[].name: [string]
    loads[].items[].path: [string]
    loads[].items[].tokens: [integer]
    loads[].items[].trigger: ['null', string]
    loads[].items[].via: ['null', string]
    loads[].items[].when: [string]
    loads[].largest_files: [array]
    loads[].largest_files[]: [object]
    loads[].largest_files[].agents: [array]
    loads[].largest_files[].agents[]: [string]
    loads[].largest_files[].path: [string]
    loads[].largest_files[].tokens: [integer]
    loads[].largest_files[].when: [string]
    loads[].mcp_servers: [array]
    loads[].mcp_servers[]: [object]
    loads[].mcp_servers[].name: [string]
    loads[].mcp_servers[].on_demand_tokens: [integer]
    loads[].mcp_servers[].path: [string]
    loads[].mcp_servers[].startup_tokens: [integer]
    loads[].mcp_servers[].tools: [array]
    loads[].mcp_servers[].tools[]: [object]
    loads[].mcp_servers[].tools[].name: [string]
    loads[].mcp_servers[].tools[].on_demand_tokens: [integer]
    loads[].mcp_servers[].tools[].startup_tokens: [integer]
    loads[].model: ['null']
    loads[].on_demand_tokens: [integer]
    loads[].overhead_tokens: [integer]
    loads[].startup_tokens: [integer]
    loads[].status: [string]
    loads[].triggers: [array]
    loads[].triggers[]: [object]
    loads[].triggers[].kind: [string]
    loads[].triggers[].name: [string]
    loads[].triggers[].paths: [array]
    loads[].triggers[].paths[]: [string]
    loads[].triggers[].tokens: [integer]
    loads[].unmeasured_servers: [array]
    loads[].unmeasured_servers[]: [string]
    loads[].window_share: [number]
    not_counted: [array]
    not_counted[]: [string]
    passed: [boolean]
    plugins: [array]
    plugins[]: [object]
    plugins[].agent: [string]
    plugins[].items: [array]
    plugins[].items[]: [object]
    plugins[].items[].kind: [string]
    plugins[].items[].name: [string]
    plugins[].items[].path: [string]
    plugins[].items[].tokens: [integer]
    plugins[].items[].via: ['null', string]
    plugins[].items[].when: [string]
    plugins[].listing_share: [number]
    plugins[].name: [string]
    plugins[].path: [string]
    plugins[].startup_tokens: [integer]
    plugins[].status: [string]
    recommendations: [array]
    recommendations[]: [object]
    recommendations[].agents: [array]
    recommendations[].agents[]: [string]
    recommendations[].id: [string]
    recommendations[].line: [integer]
    recommendations[].message: [string]
    recommendations[].path: [string]
    recommendations[].tokens_saved: [integer]
    recommendations[].when: [string]
    schema_version: [integer]
    status: [string]
    tokenizer: [string]
  why docs/tides.md --format json:
    agents: [array]
    agents[]: [object]
    agents[].agent: [string]
    agents[].at_startup: [array]
    agents[].at_startup[]: [object]
    agents[].at_startup[].chain: [array]
    agents[].at_startup[].chain[]: [string]
    agents[].at_startup[].kind: [string]
    agents[].at_startup[].link: ['null']
    agents[].at_startup[].path: [string]
    agents[].at_startup[].tokens: [integer]
    agents[].at_startup[].trigger: ['null']
    agents[].at_startup[].via: ['null', string]
    agents[].at_startup[].when: [string]
    agents[].loads: [array]
    agents[].loads[]: [object]
    agents[].loads[].chain: [array]
    agents[].loads[].chain[]: [string]
    agents[].loads[].directory: [string]
    agents[].loads[].kind: [string]
    agents[].loads[].link: ['null']
    agents[].loads[].path: [string]
    agents[].loads[].tokens: [integer]
    agents[].loads[].trigger: ['null']
    agents[].loads[].via: [string]
    agents[].loads[].when: [string]
    agents[].on_launch: [array]
    agents[].on_touch: [array]
    agents[].on_touch_tokens: [integer]
    agents[].pointers: [array]
    agents[].why_not: [array]
    agents[].why_not[]: [string]
    loaded: [boolean]
    notes: [array]
    path: [string]
    real_path: [string]
    schema_version: [integer]
    tokenizer: [string]
    type: [string]
  why .mcp.json --format json:
    agents: [array]
    agents[]: [object]
    agents[].agent: [string]
    agents[].at_startup: [array]
    agents[].at_startup[]: [object]
    agents[].at_startup[].chain: [array]
    agents[].at_startup[].chain[]: [string]
    agents[].at_startup[].kind: [string]
    agents[].at_startup[].link: ['null']
    agents[].at_startup[].path: [string]
    agents[].at_startup[].tokens: [integer]
    agents[].at_startup[].trigger: ['null']
    agents[].at_startup[].via: ['null', string]
    agents[].at_startup[].when: [string]
    agents[].loads: [array]
    agents[].loads[]: [object]
    agents[].loads[].chain: [array]
    agents[].loads[].directory: [string]
    agents[].loads[].kind: [string]
    agents[].loads[].link: ['null']
    agents[].loads[].name: [string]
    agents[].loads[].path: [string]
    agents[].loads[].tokens: [integer]
    agents[].loads[].trigger: ['null']
    agents[].loads[].via: ['null']
    agents[].loads[].when: [string]
    agents[].on_launch: [array]
    agents[].on_touch: [array]
    agents[].on_touch_tokens: [integer]
    agents[].pointers: [array]
    agents[].why_not: [array]
    agents[].why_not[]: [string]
    loaded: [boolean]
    notes: [array]
    notes[]: [string]
    path: [string]
    real_path: [string]
    schema_version: [integer]
    tokenizer: [string]
    type: [string]
  why fares/winter.py --format json:
    agents: [array]
    agents[]: [object]
    agents[].agent: [string]
    agents[].at_startup: [array]
    agents[].at_startup[]: [object]
    agents[].at_startup[].chain: [array]
    agents[].at_startup[].chain[]: [string]
    agents[].at_startup[].kind: [string]
    agents[].at_startup[].link: ['null']
    agents[].at_startup[].path: [string]
    agents[].at_startup[].tokens: [integer]
    agents[].at_startup[].trigger: ['null']
    agents[].at_startup[].via: ['null', string]
    agents[].at_startup[].when: [string]
    agents[].loads: [array]
    agents[].on_launch: [array]
    agents[].on_touch: [array]
    agents[].on_touch[]: [object]
    agents[].on_touch[].chain: [array]
    agents[].on_touch[].kind: [string]
    agents[].on_touch[].link: ['null']
    agents[].on_touch[].path: [string]
    agents[].on_touch[].tokens: [integer]
    agents[].on_touch[].trigger: [string]
    agents[].on_touch[].via: ['null']
    agents[].on_touch[].when: [string]
    agents[].on_touch_tokens: [integer]
    agents[].pointers: [array]
    agents[].why_not: [array]
    agents[].why_not[]: [string]
    loaded: [boolean]
    notes: [array]
    notes[]: [string]
    path: [string]
    real_path: [string]
    schema_version: [integer]
    tokenizer: [string]
    type: [string]
  why freight/manifest.py --format json:
    agents: [array]
    agents[]: [object]
    agents[].agent: [string]
    agents[].at_startup: [array]
    agents[].at_startup[]: [object]
    agents[].at_startup[].chain: [array]
    agents[].at_startup[].chain[]: [string]
    agents[].at_startup[].kind: [string]
    agents[].at_startup[].link: ['null']
    agents[].at_startup[].path: [string]
    agents[].at_startup[].tokens: [integer]
    agents[].at_startup[].trigger: ['null']
    agents[].at_startup[].via: ['null', string]
    agents[].at_startup[].when: [string]
    agents[].loads: [array]
    agents[].on_launch: [array]
    agents[].on_launch[]: [object]
    agents[].on_launch[].chain: [array]
    agents[].on_launch[].directory: [string]
    agents[].on_launch[].kind: [string]
    agents[].on_launch[].link: ['null']
    agents[].on_launch[].path: [string]
    agents[].on_launch[].tokens: [integer]
    agents[].on_launch[].trigger: ['null']
    agents[].on_launch[].via: ['null']
    agents[].on_launch[].when: [string]
    agents[].on_touch: [array]
    agents[].on_touch[]: [object]
    agents[].on_touch[].chain: [array]
    agents[].on_touch[].kind: [string]
    agents[].on_touch[].link: ['null']
    agents[].on_touch[].path: [string]
    agents[].on_touch[].tokens: [integer]
    agents[].on_touch[].trigger: [string]
    agents[].on_touch[].via: ['null']
    agents[].on_touch[].when: [string]
    agents[].on_touch_tokens: [integer]
    agents[].pointers: [array]
    agents[].why_not: [array]
    agents[].why_not[]: [string]
    loaded: [boolean]
    notes: [array]
    notes[]: [string]
    path: [string]
    real_path: [string]
    schema_version: [integer]
    tokenizer: [string]
    type: [string]
  fit --format json --budget 50:
    cross_references: [array]
    diff: [string]
    faults: [array]
    files: [array]
    files[]: [string]
    left_alone: [array]
    left_alone[]: [object]
    left_alone[].path: [string]
    left_alone[].reason: [string]
    loads: [array]
    loads[]: [object]
    loads[].agent: [string]
    loads[].budget: [integer]
    loads[].directory: [string]
    loads[].tokens_after: [integer]
    loads[].tokens_before: [integer]
    moved_constraints: [array]
    moved_constraints[]: [object]
    moved_constraints[].destination: [string]
    moved_constraints[].line: [integer]
    moved_constraints[].path: [string]
    moved_constraints[].text: [string]
    other_errors: [array]
    other_errors[]: [string]
    schema_version: [integer]
    steps: [array]
    steps[]: [object]
    steps[].edits: [array]
    steps[].edits[]: [object]
    steps[].edits[].description: [string]
    steps[].edits[].kind: [string]
    steps[].edits[].line: [integer]
    steps[].edits[].new_files: [array]
    steps[].edits[].new_files[]: [string]
    steps[].edits[].path: [string]
    steps[].kind: [string]
    steps[].saving: [integer]
    success: [boolean]
    tokenizer: [string]
    unmeasured: [array]
    unmet: [array]
    unmet[]: [object]
    unmet[].closest: [integer]
    unmet[].limit: [integer]
    unmet[].refusal: ['null']
    unmet[].subject: [string]
    unmet[].unit: [string]
    written: [boolean]
  extract -i AGENTS.md -d details --keep-constraints:
    detail_dir: [string]
    detail_files: [array]
    detail_files[]: [string]
    index_content: [string]
    metrics: [object]
    metrics.constraints_kept: [integer]
    metrics.constraints_moved: [integer]
    metrics.detail_files_written: [integer]
    metrics.index_tokens: [integer]
    metrics.original_tokens: [integer]
    metrics.reduction_percent: [number]
    metrics.sections_extracted: [integer]
    notes: [array]
    success: [boolean]
  compress -i AGENTS.md:
    compressed_content: [string]
    index_file: ['null']
    metrics: [object]
    metrics.compressed_size: [integer]
    metrics.compressed_tokens: [integer]
    metrics.compression_level: [string]
    metrics.original_size: [integer]
    metrics.original_tokens: [integer]
    metrics.reduction_percent: [number]
    notes: [array]
    success: [boolean]
    tokenizer: [string]
  classify -p CLAUDE.md --detailed:
    classification: [string]
    confidence: [integer]
    metrics: [object]
    metrics.action_verbs: [integer]
    metrics.always_needed: [integer]
    metrics.reference_content_ratio: [number]
    metrics.tool_calls: [integer]
    metrics.user_triggers: [integer]
    reasoning: [string]
    recommendations: ['null']
    sections: [array]
    sections[]: [object]
    sections[].classification: [string]
    sections[].first_line: [integer]
    sections[].last_line: [integer]
    sections[].score: [number]
    sections[].title: [string]
  classify -p docs/hybrid.md:
    classification: [string]
    confidence: [integer]
    metrics: ['null']
    reasoning: [string]
    recommendations: [object]
    recommendations.Passive: [array]
    recommendations.Passive[]: [string]
    recommendations.Skill: [array]
    recommendations.Skill[]: [string]
  compliance:
    claudeMdPath: [string]
    path: [string]
    recommendations: [array]
    recommendations[]: [string]
    summary: [object]
    summary.failed: [integer]
    summary.passed: [integer]
    summary.total_checks: [integer]
    summary.warnings: [integer]
    timestamp: [string]
    violations: [array]
    violations[]: [object]
    violations[].check: [string]
    violations[].line: [integer]
    violations[].message: [string]
    violations[].path: [string]
    violations[].recommendation: [string]
    violations[].rule: [string]
    violations[].severity: [string]
    warnings: [array]
    warnings[]: [object]
    warnings[].check: [string]
    warnings[].line: [integer]
    warnings[].message: [string]
    warnings[].path: [string]
    warnings[].recommendation: [string]
    warnings[].rule: [string]
    warnings[].severity: [string]
  mvtt --format json:
    categories: [array]
    categories[]: [object]
    categories[].files: [integer]
    categories[].name: [string]
    categories[].status: [string]
    categories[].tokens: [integer]
    largest_files: [array]
    largest_files[]: [object]
    largest_files[].category: [string]
    largest_files[].path: [string]
    largest_files[].status: [string]
    largest_files[].tokens: [integer]
    mvtt_version: ['null']
    next_skills: [array]
    next_skills[]: [string]
    not_measured: [array]
    not_measured[]: [string]
    notes: [array]
    notes[]: [object]
    notes[].kind: [string]
    notes[].message: [string]
    notes[].path: [string]
    projects: [array]
    projects[]: [object]
    projects[].knowledge_tokens: [integer]
    projects[].name: [string]
    projects[].per_skill_tokens: [integer]
    projects[].total_tokens: [integer]
    recommendations: [array]
    recommendations[]: [object]
    recommendations[].message: [string]
    recommendations[].path: [string]
    recommendations[].skill: [string]
    recommendations[].tokens: [integer]
    recommendations[].trigger: [string]
    root: [string]
    schema_version: [integer]
    skills: [array]
    skills[]: [object]
    skills[].files: [integer]
    skills[].name: ['null', string]
    skills[].tokens: [integer]
    status: [string]
    thresholds: [object]
    thresholds.change_artifacts: [object]
    thresholds.change_artifacts.borderline: [integer]
    thresholds.change_artifacts.healthy: [integer]
    thresholds.project_context: [object]
    thresholds.project_context.borderline: [integer]
    thresholds.project_context.healthy: [integer]
    thresholds.shared_knowledge: [object]
    thresholds.shared_knowledge.borderline: [integer]
    thresholds.shared_knowledge.healthy: [integer]
    thresholds.single_file: [object]
    thresholds.single_file.borderline: [integer]
    thresholds.single_file.healthy: [integer]
    thresholds.total: [object]
    thresholds.total.borderline: [integer]
    thresholds.total.healthy: [integer]
    tokenizer: [string]
    total_tokens: [integer]
    warnings: [array]
    warnings[]: [object]
    warnings[].kind: [string]
    warnings[].message: [string]
    warnings[].path: [string]
  config --format json:
    files: [array]
    files[]: [string]
    schema_version: [integer]
    settings: [array]
    settings[]: [object]
    settings[].key: [string]
    settings[].origin: [string]
    settings[].value: [array, integer, string]
    settings[].value[]: [object, string]
    settings[].value[].budgets: [object]
    settings[].value[].budgets.file: [object]
    settings[].value[].budgets.file.fail: [integer]
    settings[].value[].files: [array]
    settings[].value[].files[]: [string]
    settings[].value[].max_line_length: [integer]
    settings[].value[].max_lines: [integer]
    settings[].value[].max_skill_lines: [integer]
    settings[].value[].rules: [object]
    settings[].value[].rules.import-depth: [string]
  history --format json:
    commits: [array]
    commits[]: [object]
    commits[].changes: [array]
    commits[].changes[]: [object]
    commits[].changes[].agent: [string]
    commits[].changes[].path: [string]
    commits[].changes[].tokens: [integer]
    commits[].commit: [string]
    commits[].date: [string]
    commits[].loads: [array]
    commits[].loads[]: [object]
    commits[].loads[].agent: [string]
    commits[].loads[].cut_off: [boolean]
    commits[].loads[].startup_tokens: [integer]
    commits[].plugins: [array]
    commits[].plugins[]: [object]
    commits[].plugins[].agent: [string]
    commits[].plugins[].changes: [array]
    commits[].plugins[].changes[]: [object]
    commits[].plugins[].changes[].agent: [string]
    commits[].plugins[].changes[].path: [string]
    commits[].plugins[].changes[].tokens: [integer]
    commits[].plugins[].name: [string]
    commits[].plugins[].path: [string]
    commits[].plugins[].startup_tokens: [integer]
    commits[].subject: [string]
    directory: [string]
    linked_commits: [array]
    linked_commits[]: [object]
    linked_commits[].changes: [array]
    linked_commits[].changes[]: [object]
    linked_commits[].changes[].path: [string]
    linked_commits[].changes[].tokens: [integer]
    linked_commits[].commit: [string]
    linked_commits[].date: [string]
    linked_commits[].linked_tokens: [integer]
    linked_commits[].subject: [string]
    schema_version: [integer]
    shallow: [boolean]
    tokenizer: [string]
  trace logs/run.jsonl --format json:
    findings: [array]
    findings[]: [object]
    findings[].agents: [array]
    findings[].agents[]: [string]
    findings[].confidence: [string]
    findings[].help: [string]
    findings[].line: [integer]
    findings[].message: [string]
    findings[].path: [string]
    findings[].related: [array]
    findings[].rule: [string]
    findings[].severity: [string]
    passed: [boolean]
    runs: [array]
    runs[]: [object]
    runs[].advice: [array]
    runs[].agent: [string]
    runs[].broken_lines: [integer]
    runs[].cached_tokens: [integer]
    runs[].client_tokens: ['null']
    runs[].compactions: [integer]
    runs[].context_window: ['null']
    runs[].first_tokens: [integer]
    runs[].handoffs: [array]
    runs[].handoffs[]: [object]
    runs[].handoffs[].files_read: ['null']
    runs[].handoffs[].has_artifact: [boolean]
    runs[].handoffs[].line: [integer]
    runs[].handoffs[].name: [string]
    runs[].handoffs[].peak_tokens: ['null']
    runs[].handoffs[].read_tokens: ['null']
    runs[].handoffs[].references: [integer]
    runs[].handoffs[].returned_tokens: [integer]
    runs[].handoffs[].status: [string]
    runs[].handoffs[].tool_calls: ['null']
    runs[].log: ['null']
    runs[].path: [string]
    runs[].peak_tokens: [integer]
    runs[].requests: [integer]
    runs[].results: [array]
    runs[].results[]: [object]
    runs[].results[].kind: [string]
    runs[].results[].label: [string]
    runs[].results[].line: [integer]
    runs[].results[].repeats_line: ['null']
    runs[].results[].requests: [integer]
    runs[].results[].tokens: [integer]
    runs[].results[].tool: [string]
    runs[].skills: [array]
    runs[].sources: [array]
    runs[].sources[]: [object]
    runs[].sources[].kind: [string]
    runs[].sources[].name: [string]
    runs[].sources[].tokens: [integer]
    runs[].subagents: [integer]
    runs[].summaries: [array]
    runs[].tokens_paid: [integer]
    runs[].tool_calls: [object]
    runs[].tool_calls.Read: [integer]
    runs[].tool_calls.Task: [integer]
    runs[].unknown_records: [integer]
    runs[].version: [string]
    runs[].windows: [array]
    runs[].windows[]: [object]
    runs[].windows[].by_kind: [object]
    runs[].windows[].by_kind.agent: [integer]
    runs[].windows[].by_kind.assistant: [integer]
    runs[].windows[].by_kind.files: [integer]
    runs[].windows[].by_kind.handoffs: [integer]
    runs[].windows[].by_kind.unlogged: [integer]
    runs[].windows[].by_kind.user: [integer]
    runs[].windows[].line: [integer]
    runs[].windows[].tokens: [integer]
    schema_version: [integer]
    summary: [object]
    summary.errors: [integer]
    summary.notes: [integer]
    summary.warnings: [integer]
    tokenizer: [string]
    totals: [object]
    totals.cached_tokens: [integer]
    totals.compactions: [integer]
    totals.requests: [integer]
    totals.runs: [integer]
    totals.tokens_paid: [integer]
    totals.uncached_tokens: [integer]
  usage --logs logs --format json:
    agents: [array]
    agents[]: [object]
    agents[].agent: [string]
    agents[].requests: [integer]
    agents[].runs: [integer]
    cached_tokens: [integer]
    causes: [array]
    causes[]: [object]
    causes[].advice: [string]
    causes[].cached_tokens: [integer]
    causes[].could_save: [integer]
    causes[].kind: [string]
    causes[].name: [string]
    causes[].overlap_tokens: [integer]
    causes[].runs: [integer]
    causes[].times: [integer, 'null']
    causes[].tokens_paid: [integer]
    causes[].uncached_tokens: [integer]
    causes[].whole_reads: [integer, 'null']
    duplicates: [integer]
    first_requests: [array]
    first_requests[]: [object]
    first_requests[].agent: [string]
    first_requests[].median_tokens: [integer]
    first_requests[].other_tokens: [integer]
    first_requests[].overhead_tokens: [integer]
    first_requests[].predicted_tokens: [integer]
    first_requests[].prompt_tokens: [integer]
    first_requests[].runs: [integer]
    items: [array]
    items[]: [object]
    items[].agent: [string]
    items[].kind: [string]
    items[].name: [string]
    items[].path: [string]
    items[].runs_confirmed: [integer]
    items[].runs_loaded: [integer]
    items[].runs_used: [integer]
    items[].tokens: [integer, 'null']
    items[].tokens_paid: [integer]
    looked_in: [array]
    looked_in[]: [string]
    often_read: [array]
    other_runs: [integer]
    runs: [integer]
    runs_without_sizes: [integer]
    schema_version: [integer]
    since: ['null']
    skipped: [integer]
    tokenizer: [string]
    tokens_paid: [integer]
    uncached_tokens: [integer]
    unused: [array]
    unused[]: [object]
    unused[].advice: [string]
    unused[].agent: [string]
    unused[].kind: [string]
    unused[].name: [string]
    unused[].path: [string]
    unused[].runs: [integer]
    unused[].tokens: [integer, 'null']
    unused[].tokens_paid: [integer]
