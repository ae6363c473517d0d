PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Modules are compiled when first used, and the tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-rest test-fast test-downloads test-slow test-long test-live bench replay docs lint

demo: $(READY)
	$(BIN)/gitbeat demo

PLAIN := not (downloads or slow or long or live)

# Every small test, and a sample of each file's whole jobs. `make test-rest` runs the others.
test: $(READY)
	$(BIN)/pytest -q -n auto --dist worksteal -m 'not rest and $(PLAIN)'

test-rest: $(READY)
	$(BIN)/pytest -q -n auto --dist worksteal -m 'rest and $(PLAIN)'

# After each edit: every test that needs no folder of its own, and the few whole jobs that are marked `fast`.
test-fast: $(READY)
	$(BIN)/pytest -q -n auto --dist worksteal -m 'fast and $(PLAIN)'

# Real libraries, GitHub's published schemas and fresh installs: all of it comes from package registries.
test-downloads: $(READY)
	$(BIN)/pytest -q -n auto -m 'downloads and not long'

# Kills, outages, and two servers on a real PostgreSQL.
test-slow: $(READY)
	$(BIN)/pytest -q -n auto -m 'slow and not long'

# What does not fit in CI's time: the other half of the kills, whole jobs under act, emulate and the hook managers.
test-long: $(READY)
	$(BIN)/pytest -q -n auto -m long

# Three agents' CLIs, and a small real model under Ollama. Needs npm, micromamba and 10 GB of disk, and prints what the model did.
test-live: $(READY)
	$(BIN)/pytest -q -s -m live -o faulthandler_timeout=0 tests/system/live

# The last needs npm and apt-get, for the projects that it reads.
bench: $(READY)
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.prompts
	$(BIN)/python -m benchmarks.context_pack

replay: $(READY)
	$(BIN)/python -m benchmarks.replay

docs: $(READY)
	$(BIN)/gitbeat schema
	$(BIN)/python docs/generate.py

# Builds the container image under buildah and runs it. Needs root. BASE=IMAGE replaces the stand-in base.
.PHONY: image
image: $(READY)
	BASE=$(BASE) $(BIN)/pytest -q -s -o faulthandler_timeout=0 tests/system/image/build_and_run.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/gitbeat schema --check
	$(BIN)/python docs/generate.py --check

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gitbeat needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(BIN)/pip --version >/dev/null 2>&1 || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --no-compile --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/pip check --quiet
	@touch $@
