PYTHON ?= python3
BIN := .venv/bin
# Nothing is written outside the checkout, caches included.
PIP := $(BIN)/python -m pip install --quiet --no-cache-dir --disable-pip-version-check
export PATH := $(PATH):$(CURDIR)/.servers/env/bin:$(CURDIR)/.servers/env/sbin

.PHONY: demo test lint schemas servers local-servers

demo: .venv/base local-servers
	@$(BIN)/gainline demo $(ARGS)

test: .venv/dev local-servers
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n logical --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: .venv/base
	for name in event frame update; do $(BIN)/gainline schema $$name > docs/schemas/$$name.json; done

# Installs Mosquitto and Redis for the whole machine.
servers:
	scripts/system-servers

local-servers:
	@scripts/local-servers

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Gainline needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e '.[dev]'
	@touch $@ .venv/base
