name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
        env:
          # ../shared/reference holds GPL data, which is not published with the project.
          FASTROC_NO_REFERENCE: "1"
          FASTROC_CPU_TORCH: "1"
          FASTROC_NO_NEWEST: "1"  # the next job has it

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: python -m pip install -e ".[test]"
      - run: .ci/quick
        env:
          PYTHONUTF8: "1"
