BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --durations 10
PEERS := .tools/peers

.PHONY: test test-slow lint format stubs bench bench-ratings bench-luck balance dungeons perfect scaling soak install

install:
	@scripts/install dev

test: install
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: install
	$(PYTEST) -m slow $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/buf lint proto
	$(BIN)/shellcheck delve .ci/run scripts/*
	scripts/check-stubs

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

stubs: install
	scripts/generate-stubs

$(PEERS)/installed: benchmarks/peers/requirements.txt
	$(BIN)/python -m venv --clear $(PEERS)
	$(PEERS)/bin/pip install --quiet -r $<
	$(PEERS)/bin/pip install --quiet --no-deps kaggle-environments==1.33.2 # Its own dependencies are gigabytes.
	touch $@

bench: install $(PEERS)/installed
	$(BIN)/python -m benchmarks.speed --peers $(PEERS)/bin/python $(ARGS)

bench-ratings: install
	$(BIN)/python -m benchmarks.ratings $(ARGS)

balance: install
	$(BIN)/python -m benchmarks.fortune_balance $(ARGS)

dungeons: install
	$(BIN)/python -m benchmarks.uncharted_dungeons --seeds 100000

bench-luck: install
	$(BIN)/python -m benchmarks.luck $(or $(ARGS),greedy:samples=16 greedy:samples=64)

perfect: install
	$(BIN)/python -m benchmarks.perfect $(or $(ARGS),mcts greedy random)

scaling: install
	$(BIN)/python -m benchmarks.scaling $(ARGS)

soak: install
	$(BIN)/python -m benchmarks.soak $(ARGS)
