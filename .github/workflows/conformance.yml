# Tells us when a new release of an agent loads something else than the model predicts.
name: Conformance

on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: conformance

defaults:
  run:
    shell: bash

jobs:
  newest:
    name: Newest ${{ matrix.agent }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        agent: [claude, codex, gemini, copilot, opencode]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - name: Allow the namespace that keeps the agents off the network
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/conformance --newest --agent "$AGENT"
        env:
          AGENT: ${{ matrix.agent }}
          PYTHON: python
