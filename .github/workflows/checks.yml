# The README's test command and the linters. .ci/run adds Slurm, Chromium, PyTorch and the scores.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install --editable ".[dev]"
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy --strict triage
      - run: lint-imports
      - run: triage kb lint

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # The capture's tests attach py-spy to processes that are not its children.
      - run: sudo sysctl kernel.yama.ptrace_scope=0
      # With CI set, a test fails instead of skipping when a tool from .ci/run is missing.
      - run: env -u CI .ci/test
