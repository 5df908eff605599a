# Every target makes the virtual environment .venv on first use. The README has the commands for Windows.
PYTHON ?= python3
NEWEST ?= 3.14
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

STUDIES := ning2008-ablation beyond field gwo2014 centre-bias

.PHONY: reproduce studies test test-programs lint docs bench test-wheel test-oldest test-newest lock

reproduce: .venv/has-nnbench
	@$(BIN)/nnbench reproduce

studies: .venv/has-nnbench
	$(BIN)/nnbench reproduce --readings
	$(BIN)/nnbench run $(STUDIES:%=configs/%.yaml) --out results/studies

test: .venv/has-tools
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal -m "not programs"

# These need Octave, LibreOffice, LaTeX or a browser; .ci/run lists the packages.
test-programs: .venv/has-tools
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal -m programs

lint: .venv/has-tools
	$(BIN)/ruff check . .ci/*.py
	$(BIN)/ruff format --check . .ci/*.py
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the docs' generated tables from the code and from results/.
docs: .venv/has-nnbench
	$(BIN)/python docs/generate.py

bench: .venv/has-nnbench
	$(BIN)/python benchmarks/against_peers.py
	$(BIN)/python benchmarks/against_release.py
	$(BIN)/python benchmarks/scaling.py

test-wheel: .venv/has-tools
	$(BIN)/python .ci/check_install.py

test-oldest: .venv/has-tools
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct --editable ".[dev]"
	NUMBA_CACHE_DIR=$(CURDIR)/build/oldest/cache build/oldest/bin/pytest --quiet --numprocesses 2 --dist worksteal

test-newest: .venv/has-tools
	$(BIN)/uv venv --quiet --clear --python $(NEWEST) build/newest
	$(BIN)/uv pip install --quiet --python build/newest --constraint constraints.txt --editable ".[dev]"
	NUMBA_CACHE_DIR=$(CURDIR)/build/newest/cache build/newest/bin/pytest --quiet --numprocesses 2 --dist worksteal

lock: .venv/has-tools
	$(BIN)/uv pip compile --quiet --upgrade --universal --extra dev --no-header --no-annotate pyproject.toml \
		--output-file constraints.txt

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/has-nnbench: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) .
	touch $@

.venv/has-tools: .venv/has-nnbench
	$(INSTALL) ".[dev]"
	$(BIN)/python -m pip install --quiet --no-deps mealpy==3.0.3  # it pins an old NumPy, but runs on ours
	touch $@
