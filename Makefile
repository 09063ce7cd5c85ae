PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint docs conformance bench

run: .venv/base  ## the shipped suites on reference, spirv and wgsl
	$(BIN)/tosa-harness run $(ARGS)

test: .venv/full  ## the project's own tests; those of the report need browsers, and run in .ci/run
	$(BIN)/pytest tests --ignore=tests/browser -n auto -q $(ARGS)

lint: .venv/full
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/full  ## the manual as a site, in build/site
	$(BIN)/sphinx-build --quiet --fail-on-warning docs build/site

conformance: .venv/full  ## Arm's official suite, generated on first use
	$(BIN)/python scripts/conformance.py $(ARGS)

bench: .venv/full
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/full: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[arm,dawn,iree,vgf,dev]'
	touch $@ .venv/base
