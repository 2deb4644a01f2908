BIN := .venv/bin
# The tests often wait for other processes, so three of them keep two cores busy.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder -p tests.longest_first --durations 10
PEERS := .tools/peers
PPO := .tools/ppo

.PHONY: install compile-rules test lint lint-python lint-page lint-starters format stubs
.PHONY: bench bench-starters bench-league bench-tables bench-ratings bench-luck perfect scaling soak fuzz check-install

install:
	@scripts/install dev

# Only a first run gains by this. After that, the tests compile whatever has changed.
compile-rules: install
	@[ -e .venv/compiled ] || { scripts/compile-rules && touch .venv/compiled; }

# SLOW=1 adds the slow tests.
test: compile-rules
	$(PYTEST) $(if $(SLOW),,-m "not slow") $(ARGS)

lint: lint-python lint-page lint-starters

lint-python: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against tests/formats/samples/contract.binpb.gz
	$(BIN)/shellcheck delve .ci/run scripts/*
	scripts/check-stubs --python

lint-page: install
	scripts/lint-page

lint-starters: install
	scripts/lint-starters $(ARGS)

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	scripts/lint-page --write

stubs: install
	scripts/generate-stubs

$(PEERS)/installed: benchmarks/peers/requirements.txt
	$(BIN)/python -m venv --clear $(PEERS)
	$(PEERS)/bin/pip install --quiet -r $<
	$(PEERS)/bin/pip install --quiet --no-deps kaggle-environments==1.33.2 # Its own dependencies are gigabytes.
	touch $@

# PyTorch is a very large download, so it has an environment of its own, and CI leaves this out.
$(PPO)/installed: pyproject.toml | install
	$(BIN)/python -m venv $(PPO)
	$(PPO)/bin/pip install --quiet sb3-contrib --editable '.[rl]'
	touch $@

.PHONY: maskable-ppo
maskable-ppo: $(PPO)/installed
	$(PPO)/bin/python examples/maskable_ppo/train.py $(ARGS)

bench: install $(PEERS)/installed
	$(BIN)/python -m benchmarks.speed --peers $(PEERS)/bin/python $(ARGS)

bench-starters: install $(PEERS)/installed
	$(BIN)/python -m benchmarks.starters --peers $(PEERS)/bin/python $(ARGS)

bench-league: install
	$(BIN)/python -m benchmarks.league $(ARGS)

bench-tables: install
	$(BIN)/python -m benchmarks.tables $(ARGS)

bench-ratings: install
	$(BIN)/python -m benchmarks.ratings $(ARGS)

.PHONY: bench-tuning bench-optimisers
bench-tuning: install
	$(BIN)/python -m benchmarks.tuning $(ARGS)

bench-optimisers: install
	$(BIN)/pip install --quiet --upgrade --target .tools/optimisers cmaes==0.13.1 optuna==5.1.0
	PYTHONPATH=.tools/optimisers OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.optimisers $(ARGS)

.PHONY: bench-search
bench-search: install
	$(BIN)/python -m benchmarks.own_search $(ARGS)

bench-luck: install
	$(BIN)/python -m benchmarks.luck $(or $(ARGS),greedy:samples=16 greedy:samples=64)

perfect: install
	$(BIN)/python -m benchmarks.perfect $(or $(ARGS),mcts greedy random)

scaling: install
	$(BIN)/python -m benchmarks.scaling $(ARGS)

fuzz: install
	$(BIN)/python -m tests.fuzz $(ARGS)

check-install: install
	scripts/check-install

soak: install
	$(BIN)/python -m benchmarks.soak $(ARGS)

.PHONY: bench-connect-four bench-rush bench-marks openspiel
bench-connect-four: install $(PEERS)/installed
	$(BIN)/python -m benchmarks.connect_four --peers $(PEERS)/bin/python $(ARGS)

bench-rush: install
	$(BIN)/python -m benchmarks.rush $(ARGS)

bench-marks: install
	$(BIN)/python -m benchmarks.marks $(ARGS)

openspiel: install
	$(BIN)/python -m benchmarks.openspiel $(ARGS)
