PYTHON ?= $(if $(shell python3.15 -V 2>/dev/null),python3.15,python3)
BIN := .venv/bin
VENV_STAMP := .venv/.python-3.15
PYTHON_ERROR = Remnant Tactics needs Python 3.15 or later, which $(PYTHON) is not: install it, or pass PYTHON=/path/to/python3.15
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
INSTALL_EDITABLE := rm -f .venv/.fast && REMNANT_COMPILE=0 $(PIP_INSTALL) --editable

# `make fast` installs a compiled copy, and records the checksum of its source in .venv/.fast. If the source
# differs from that, `play` and `serve` replace the copy with an editable install, as the other targets always do.
PRINT_SOURCE_CHECKSUM := find ai content engine saves scripts tui pyproject.toml -type f ! -name '*.pyc' -exec cksum {} + | sort | cksum
IS_FAST_CURRENT := [ -f .venv/.fast ] && $(PRINT_SOURCE_CHECKSUM) | cmp -s - .venv/.fast
COMPILED_TESTS := tests/engine tests/saves tests/ai/test_plugins.py tests/test_soak.py

.PHONY: play serve fast test test-compiled format bench demo

play:
	@$(IS_FAST_CURRENT) || $(MAKE) --silent .venv/.play
	@$(BIN)/remnant

fast: $(VENV_STAMP)
	@$(IS_FAST_CURRENT) || { \
		echo "Compiling. This takes a few minutes." && \
		rm -f .venv/.fast .venv/.play .venv/.ssh .venv/.dev && \
		checksum=$$($(PRINT_SOURCE_CHECKSUM)) && \
		REMNANT_COMPILE=1 $(PIP_INSTALL) '.[ssh]' && \
		echo "$$checksum" > .venv/.fast; }
	@$(BIN)/remnant --version

serve:
	@$(IS_FAST_CURRENT) || $(MAKE) --silent .venv/.ssh
	@exec $(BIN)/remnant serve $(ARGS)

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

test-compiled: .venv/.dev
	$(BIN)/python -m scripts.compiled_build -O0 build/test
	cd build/test && PYTHONPATH="$$PWD" "$(CURDIR)/$(BIN)/pytest" -q -n auto $(COMPILED_TESTS)
	$(BIN)/python -m tests.compiled.compare_builds build/test

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.bench
	$(BIN)/python -m scripts.compiled_build build/bench
	$(BIN)/python -m tests.bench.throughput build/bench
	$(BIN)/python -m tests.bench.speed
	$(BIN)/python -m tests.bench.screens
	$(BIN)/python -m tests.bench.prompts
	$(BIN)/python -m tests.bench.saves
	$(BIN)/python -m tests.bench.replays
	$(BIN)/python -m tests.bench.ssh
	$(BIN)/python -m tests.bench.tables
	$(BIN)/python -m tests.bench.frontier

demo: .venv/.demo
	$(BIN)/python -m scripts.record_demo $(ARGS)

# The stamp names the Python version, so an environment created by an older interpreter is replaced.
$(VENV_STAMP):
	$(if $(shell $(PYTHON) -c 'import sys; sys.version_info >= (3, 15) and print(1)' 2>/dev/null),,$(error $(PYTHON_ERROR)))
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/.play: pyproject.toml $(VENV_STAMP)
	$(INSTALL_EDITABLE) .
	@touch $@

.venv/.ssh: pyproject.toml $(VENV_STAMP)
	$(INSTALL_EDITABLE) '.[ssh]'
	@touch $@ .venv/.play

.venv/.dev: pyproject.toml $(VENV_STAMP)
	$(INSTALL_EDITABLE) '.[dev]'
	@touch $@ .venv/.play .venv/.ssh

.venv/.bench: .venv/.dev
	$(INSTALL_EDITABLE) '.[dev,bench]'
	@touch $@

.venv/.demo: .venv/.play
	$(INSTALL_EDITABLE) '.[demo]'
	@touch $@
