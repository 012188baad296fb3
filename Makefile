PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt --editable

.PHONY: demo quick test lint bench-tools

demo: $(VENV)/.product
	$(BIN)/paretoq front examples/prompts.csv --max accuracy --min latency_s --min cost_usd --id prompt --via-queue

quick: $(VENV)/.with-test
	$(BIN)/python -m pytest --numprocesses 2 --quiet tests/unit -m 'not slow'

test: $(VENV)/.with-test
	$(BIN)/python -m paretoq_worker.precompile # once, and not in every process of the tests at the same time
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.with-lint $(VENV)/.with-parquet
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings

bench-tools: $(VENV)/.with-bench

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "paretoq needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@
