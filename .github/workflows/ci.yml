name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq redis-server postgresql
          .ci/run
      - if: runner.os == 'macOS'
        run: |
          brew install redis postgresql@15
          export PATH="$(brew --prefix postgresql@15)/bin:$PATH"
          make demo lint
          env -u CI make test # there is no Chromium on PATH here, and under CI a skip fails
