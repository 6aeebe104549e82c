PYTHON ?= python3
BIN := .venv/bin
# Nothing is written outside the checkout, caches included.
PIP := $(BIN)/python -m pip install --quiet --no-cache-dir --disable-pip-version-check
export PATH := $(PATH):$(CURDIR)/.servers/env/bin:$(CURDIR)/.servers/env/sbin

.PHONY: demo test bench lint schemas servers local-servers

demo: .venv/base local-servers
	@$(BIN)/gainline demo $(ARGS)

test: .venv/dev local-servers
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n logical --maxprocesses 4 --dist worksteal $(ARGS)

# A season to fit the peer on, one to race on, and tracking frames.
DATA ?= ../shared/data
BENCH_FILES ?= $(DATA)/nfl/pbp/pbp_2022.parquet $(DATA)/nfl/pbp/pbp_2023.parquet \
	$(DATA)/punts/bdb2022/tracking2020_punts.parquet

bench: .venv/bench local-servers
	$(BIN)/python -m benchmarks.race $(BENCH_FILES) $(ARGS)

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

# The pinned ONNX Runtime has no build for 3.15.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("Gainline needs Python 3.11 to 3.14: make PYTHON=python3.14 ...")'
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e .
	@touch $@

.venv/dev .venv/bench: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e '.[$(@F)]'
	@touch $@ .venv/base
