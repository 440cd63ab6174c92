PYTHON ?= $(firstword $(foreach name,python3.13 python3.12 python3.11 python3,$(shell \
	$(name) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' \
	2>/dev/null && echo $(name))))
BIN := .venv/bin
# Two files at a time. OpenBLAS crawls when its threads outnumber the free cores.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# DVC runs its stages with the `python` that it finds on PATH.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: repro install lint test test-slow test-all lock

repro: install
	@test -e .git || git init --quiet
	$(BIN)/dvc repro
	@cat out/results.md

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "viewcurve needs Python 3.11 to 3.13: make PYTHON=path"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.txt --editable .
	@if nvidia-smi --list-gpus 2>/dev/null; then \
		$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[gpu]'; fi
	@touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(PYTEST) -m 'not slow'

test-slow: install
	@command -v chromium >/dev/null || \
		{ apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } || \
		{ echo "The slow tests need chromium on PATH. Install it, then try again."; exit 1; }
	$(PYTEST) -m slow

test-all: test test-slow

# Needs uv. One set of pins, made on 3.11, serves every supported Python.
lock:
	uv pip compile pyproject.toml --extra dev --extra ray --extra s3 --universal \
		--python-version 3.11 --fork-strategy fewest \
		--no-annotate --custom-compile-command 'make lock' --output-file requirements.txt
