PYTHON ?= python3
BIN := .venv/bin
TORCH := torch==2.13.0
INSTALL := $(BIN)/uv pip install --python .venv --compile-bytecode
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile
INSTALLS := wheel oldest colab binder platforms

.PHONY: lab test quick lint lint-js docs programs $(INSTALLS)

lab: .venv/lab
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks/01-first-steps.ipynb \
		$$([ "$$(id -u)" = 0 ] && echo --allow-root)

test: programs lint docs
	$(PYTEST) --nbval --nbval-current-env tests notebooks

quick: lint  # no browser and no notebooks
	$(PYTEST) tests --ignore=tests/browser

lint: .venv/installed lint-js
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js:  # Biome and TypeScript check the widgets' JavaScript. Only this needs Node.
	@if command -v npm > /dev/null && $(MAKE) --silent node_modules/installed; then npm run --silent check; \
	else echo "Skipped the checks of the JavaScript: npm, or its packages, could not be had."; fi

node_modules/installed: package-lock.json
	npm ci --silent
	touch $@

docs: .venv/installed
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/docs

$(INSTALLS): .venv/lab  # other ways to install, each described in .ci/installs
	PYTHON=$(PYTHON) .ci/installs $@

programs: .venv/installed  # a test that needs one that cannot be had is skipped, and says so
	.ci/programs || echo "Not every program could be installed from Debian's packages."
	command -v chromium || $(BIN)/playwright install chromium || echo "There is no Chromium."

# BoTorch comes only where torch can be had, and as a CPU build: Linux's default one is gigabytes.
.venv/lab: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	extras=lab,molecules; \
	if $(INSTALL) --torch-backend=cpu $(TORCH) || $(BIN)/python -m pip install $(TORCH); \
	then extras=$$extras,botorch; else echo "There is no torch for this computer: BoTorch is left out."; fi; \
	$(INSTALL) --editable ".[$$extras]"
	touch $@

.venv/installed: .venv/lab
	$(INSTALL) --editable ".[test]"
	touch $@
