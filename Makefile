PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable

.PHONY: demo test lint

demo: .venv/base  ## Replay the invented sample through the model, and serve the page
	$(BIN)/claimwatch demo

test: .venv/test  ## Tests that lack a tool, such as Java or Chromium, are skipped and say so
	$(BIN)/pytest

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("claimwatch needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

EXTRAS_test := [cluster,test]
EXTRAS_lint := [baselines,cluster,torch,video,lint]
.venv/base .venv/test .venv/lint: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. This takes a minute or two."
	$(INSTALL) ".$(EXTRAS_$(@F))"
	@touch $@

include deploy/cluster.mk
