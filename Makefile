PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit test test-oldest lint api benchmark

audit: .venv/installed
	$(BIN)/kappaplus audit

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile

test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest -q -n auto --dist loadfile $(or $(TESTS),--ignore tests/test_api.py)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

api: .venv/installed-dev
	$(BIN)/python -m scripts.describe_api

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@# CapyMOA needs Java. Its own requirements would downgrade pandas, which it does not need.
	! command -v java >/dev/null || $(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--no-deps capymoa==0.15.1 jpype1 deprecated wrapt seaborn tqdm
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv-oldest/installed: pyproject.toml scripts/oldest_requirements.py
	$(PYTHON) -m venv .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet --disable-pip-version-check --editable . \
		$$($(PYTHON) scripts/oldest_requirements.py) pytest pytest-xdist openpyxl polars
	@touch $@
