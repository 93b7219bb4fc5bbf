PYTHON ?= python3
SIZE ?= 200
BIN := .venv/bin
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# The newest release of a library may have no wheel for this machine, where an older one has.
INSTALL := install --quiet --prefer-binary --editable

.PHONY: sweep test test-fast test-oldest lint coverage bench

sweep: .venv/installed
	$(BIN)/carambola sweep $(SIZE) -o reports/size-$(SIZE)

# The second pass runs the kernels' tests with Numba's bounds checks on, from an empty cache.
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2
	cache=$$(mktemp -d) && trap 'rm -r "$$cache"' EXIT && \
		NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$$cache" $(BIN)/pytest --numprocesses 2 tests/kernels

test-fast: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m "not slow"

# Each floor that pyproject.toml gives users becomes an exact version.
test-oldest:
	$(PYTHON) -m venv .venv-oldest
	.venv-oldest/bin/pip $(INSTALL) '.[test]' \
		$$(sed -n '/^dependencies/,/^dask/s/.*"\(.*\)>=\(.*\)".*/\1==\2/p' pyproject.toml)
	.venv-oldest/bin/pytest --numprocesses 2

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Compiled code cannot be traced, so a kernel's body counts only where a test runs it as Python.
coverage: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --cov

bench: .venv/installed-dev
	mkdir -p .benchmarks
	$(BIN)/pytest benchmarks --passes 7 --benchmark-json .benchmarks/latest.json
	$(BIN)/python -m benchmarks.publish .benchmarks/latest.json .
	$(BIN)/python -m benchmarks.one_thread
	$(BIN)/python -m benchmarks.threads
	[ $$(uname) != Linux ] || $(BIN)/python -m benchmarks.serial_share

# An environment that is already there is added to, and never replaced. One from uv has no pip.
.venv/usable:
	@test -e .venv || $(PYTHON) $(NEW_ENOUGH) || { \
		echo "Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	test -e .venv || $(PYTHON) -m venv --without-pip .venv
	@$(BIN)/python $(NEW_ENOUGH) || { \
		echo ".venv has no Python 3.11 or later. Move it away, and run make again." >&2; exit 1; }
	$(BIN)/python -c 'import pip' 2>/dev/null || $(BIN)/python -m ensurepip --default-pip
	touch $@

.venv/installed: pyproject.toml | .venv/usable
	$(BIN)/python -m pip $(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/usable
	$(BIN)/python -m pip $(INSTALL) '.[dev]'
	touch $@ .venv/installed
