PYTHON ?= python3
BIN := .venv/bin

# Python must keep what it compiles. Otherwise each process that a test starts spends 20 seconds compiling torch.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install train test lint

install: .venv/installed

# Compiling every module of torch and transformers takes a minute, and most are never imported.
.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --upgrade pip
	$(BIN)/python -m pip install --no-compile --editable '.[train,serve,dev]'
	$(BIN)/bidaf setup --no-listing
	touch $@

# The demonstration has a folder of its own, since each run replaces it.
train: install
	$(BIN)/allennlp train experiments/bidaf.jsonnet -s runs/demo --force

# Two workers share the cores, so torch's idle threads must sleep instead of spinning.
test: install
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
