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
