PYTHON ?= python3
VENV ?= .venv
OLDEST_VENV ?= .venv-oldest
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
RUN_DIR ?= runs/cooking-quick-$(shell date +%Y%m%d-%H%M%S)
RUN_DIR := $(RUN_DIR)

.PHONY: train test test-all test-oldest check install docs notebooks benchmarks results recheck

## Train cooking/quick, and test it on unseen games.
train: $(VENV)/.core
	$(BIN)/lit-rl fit -c cooking/quick --run_dir $(RUN_DIR)
	$(BIN)/lit-rl test --ckpt_path $(RUN_DIR)/checkpoints/best.ckpt --run_dir $(RUN_DIR)

test: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow"

test-all: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist worksteal

## Run the tests of `make test` with exactly the lower bounds of pyproject.toml.
test-oldest: PINS = $(OLDEST_VENV)/lower-bounds.txt
test-oldest: PIP = $(OLDEST_VENV)/bin/python -m pip install --quiet --disable-pip-version-check
test-oldest:
	@echo "Installing the oldest versions into $(OLDEST_VENV) ..."
	@test -x $(OLDEST_VENV)/bin/python || $(PYTHON) -m venv $(OLDEST_VENV)
	@$(OLDEST_VENV)/bin/python .ci/lower_bounds.py > $(PINS)
	@$(PIP) -r $(PINS)
	@$(PIP) -c $(PINS) --no-build-isolation -e ".[dev,benchmarks]"
	$(OLDEST_VENV)/bin/pytest -n 2 --dist worksteal -m "not slow"

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.core

## Write the API reference to site/.
docs: $(VENV)/.core
	@$(PIP) -e ".[docs]"
	$(BIN)/python -m benchmarks.reference

## Run the notebooks, and store their outputs.
notebooks: $(VENV)/.dev
	$(BIN)/python -m benchmarks.notebooks

## Measure speed and memory, and put the figures in the docs.
benchmarks: $(VENV)/.dev
	@$(PIP) -e ".[benchmarks]"
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.gata_speed
	$(BIN)/python -m benchmarks.qait.speed
	$(BIN)/python -m benchmarks.imrc.speed
	$(BIN)/python -m benchmarks.brain_coder.speed
	$(BIN)/python -m benchmarks.mapo.speed
	$(BIN)/python -m benchmarks.mapo.asking
	$(BIN)/python -m benchmarks.rl2.speed
	$(BIN)/python -m benchmarks.sketches.speed
	$(BIN)/python -m benchmarks.l3.speed
	$(BIN)/python -m benchmarks.general.speed
	$(BIN)/python -m benchmarks.workflow.speed
	$(BIN)/python -m benchmarks.workflow.workers
	$(BIN)/python -m benchmarks.workflow.ranks
	$(BIN)/python -m benchmarks.language_models.speed
	$(BIN)/python -m benchmarks.kernels
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.memory
	$(BIN)/python -m benchmarks.report

## Make every run that results/ lacks, and put the figures in the docs.
results: $(VENV)/.dev
	$(BIN)/python -m benchmarks.rl2.tuning
	$(BIN)/python -m benchmarks.scores
	$(BIN)/python -m benchmarks.report

## Check that today's code still makes the runs in results/.
recheck: $(VENV)/.dev
	$(BIN)/python -m benchmarks.recheck

$(VENV)/.core: pyproject.toml constraints.txt
	@echo "Installing into $(VENV) ..."
	@test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@$(PIP) torch
	@$(PIP) -e .
	@touch $@

$(VENV)/.dev: $(VENV)/.core
	@echo "Installing the test tools and TextWorld ..."
	@$(PIP) --no-compile -e ".[dev]"  # Most of these files are never imported.
	@touch $@
