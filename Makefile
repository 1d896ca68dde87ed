PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
BIN := $(VENV)/bin
GENERATED ?= .

.PHONY: run test test-oldest lint proto

run: $(VENV)/.runs
	$(BIN)/bayesopt-server --demo $(ARGS)

# The tests start hundreds of processes, so the code is compiled once beforehand.
# Many of them wait, so there are more workers than cores.
test: $(VENV)/.$(EXTRAS)
	$(BIN)/python -m compileall -q bayesopt server
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 4 --dist worksteal $(ARGS)

test-oldest: $(VENV)/.$(EXTRAS)
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct --editable ".[optuna,pandas,plot,postgres,sklearn]"
	$(BIN)/uv pip install --quiet --python build/oldest hypothesis pytest-xdist trustme
	build/oldest/bin/pytest -n 2 $(ARGS)

lint: $(VENV)/.$(EXTRAS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against proto/released.binpb
	$(BIN)/buf format --diff --exit-code proto

# The generator's version sets our users' oldest protobuf, so it is pinned in an environment of its own.
proto: build/protoc
	build/protoc/bin/python -m grpc_tools.protoc -I proto --python_out=$(GENERATED) --pyi_out=$(GENERATED) \
		proto/bayesopt/v1/*.proto

build/protoc:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet grpcio-tools==1.76.0

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runs: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

$(VENV)/.$(EXTRAS): pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[$(EXTRAS)]"
	touch $@ $(VENV)/.runs
