PYTHON ?= python3
# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest
IMAGE := $(or $(TEST_IMAGE),$(abspath $(VENV)/image))

.PHONY: demo quick test kernels image lint bench-tools

demo: $(VENV)/.product
	$(BIN)/paretoq front examples/prompts.csv --max accuracy --min latency_s --min cost_usd --id prompt --via-queue

quick: $(VENV)/.with-test
	$(PYTEST) --numprocesses 2 --quiet tests/unit -m 'not slow'

test:
	$(MAKE) --jobs 2 --no-print-directory kernels $(if $(TEST_IMAGE),,image)
	TEST_IMAGE=$(IMAGE) $(PYTEST) --numprocesses 3 --dist loadfile --no-loadscope-reorder

# Once, and not in every process of the tests at the same time.
kernels: $(VENV)/.with-test
	$(BIN)/python -m paretoq_worker.precompile

# What the Dockerfile builds, unless TEST_IMAGE names a folder where that has been done.
image: | $(BIN)/python
	$(PYTHON) -m tests.image $(IMAGE)

lint: $(VENV)/.with-lint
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
