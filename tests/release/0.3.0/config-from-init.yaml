# Settings for contextcap. `contextcap rule` lists the rules, and `contextcap report` the sizes.
tokenizer: cl100k_base

# Tokens. More than `warn` is a warning, and more than `fail` is an error.
budgets:
  startup: {warn: 12000, fail: 25000}  # all that one agent loads at launch
  file: {warn: 3000, fail: 6000}  # each file of that
  plugin: {warn: 2000}  # what installing one adds to each session; a `fail` enforces it

# Room above each size in the baseline, so that a small edit passes: tokens, or a percentage.
baseline_slack: "2%"

# The most that one pull request may add at startup: tokens, or a percentage such as "5%".
# max_growth: 500
