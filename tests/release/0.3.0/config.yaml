# Every key of the release, each with a value that changes the result for the sample.
# `baseline_slack` would blur the ceilings here, and is in config-from-init.yaml.
extends: tools/policy.yaml
tokenizer: o200k_base
agents: [claude, codex, gemini, copilot]
exclude: ["templates/**"]
budgets:
  startup: {warn: 20, fail: 100}
  file: {warn: 30, fail: 120}
  on_demand: {warn: 15, fail: 60}
  mcp_server: {warn: 10, fail: 50}
  run: {warn: 100}
  tool_result: {warn: 2}
  handoff: {fail: 4}
  trigger: {warn: 5, fail: 120}
  plugin: {warn: 10, fail: 20}
max_lines: 10
max_skill_lines: 6
max_line_length: 96
min_duplicate_tokens: 12
min_procedure_tokens: 5
max_growth: "5%"
context_window: 100000
limits:
  claude:
    import_hops: 1
    description_characters: 60
    listing_characters: 100
    mcp_description_characters: 30
    outside_imports: 1
    touched_file_characters: 30
  codex:
    instruction_bytes: 740
    description_characters: 50
    listing_characters: 40
  gemini:
    import_hops: 1
  copilot:
    import_hops: 1
    description_characters: 50
    listing_characters: 40
mcp:
  schemas: upfront
rules:
  line-length: error
  skill-no-actions: off
overrides:
  - files: ["freight/**", ".claude/skills/cancel/**", "docs/tides.md"]
    budgets:
      file: {fail: 32}
    max_lines: 3
    max_skill_lines: 50
    max_line_length: 70
    rules: {import-depth: warning}
