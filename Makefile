# LAB_IMAGE is the hosts' base: trixie or bookworm (built here), or an image to pull, such as rockylinux:9.
export LAB_IMAGE ?= trixie
NODES ?= 32

BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/collections
ENV := .venv/installed

.NOTPARALLEL:
.PHONY: help setup image demo demo-down test test-all lint unit scenario test-slurm test-layouts test-safety test-old test-long bench bench-others bench-scale docs

help: ## List these targets
	@grep -h '^[a-z-]*:.*##' $(MAKEFILE_LIST) | sed 's/:.*##/\t/' | expand -t 16

setup:
	@tools/setup.sh

$(ENV): requirements-dev.txt | setup
	@echo "Making the Python environment in .venv"
	@test -x $(BIN)/pip || python3 -m venv .venv
	$(BIN)/pip install --quiet --no-compile --requirement requirements-dev.txt
	@touch $@

image: $(ENV)
	@$(BIN)/python -m lab image

demo: image ## Bring up a cluster in Docker and run jobs on it
	@$(BIN)/python -m lab demo

demo-down: $(ENV) ## Remove the demo cluster
	@$(BIN)/python -m lab down demo

test: lint unit scenario ## Lint, types, unit tests and the default scenario

test-all: test test-slurm test-layouts test-safety test-old ## Every feature

lint: $(ENV) ## ruff, mypy and ansible-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint --offline

unit: $(ENV) ## The tests that need no container
	$(BIN)/pytest --quiet tests/unit

scenario: image ## The default molecule scenario
	$(BIN)/molecule test

test-slurm: image ## The checker and the rehearsal against real Slurm 24.11 and 22.05
	$(BIN)/pytest --quiet tests/slurm

test-layouts: image ## Other shapes of cluster, and hosts that are not fit for one
	$(BIN)/pytest --verbose tests/cluster/layouts

# Of the stages to kill a run in, test-long has the rest.
SAFETY_TESTS ?= not is_finished_by_the_next or controller or Hold
test-safety: image ## Mistakes and failures on a cluster with jobs
	PYTEST_ADDOPTS="-k '$(SAFETY_TESTS)'" $(BIN)/molecule test --scenario-name safety

test-old: ## The default scenario on Slurm 22.05, as far as its hosts and jobs
	PYTEST_ADDOPTS="-k 'test_hosts or test_jobs'" $(MAKE) scenario LAB_IMAGE=bookworm

test-long: test-recovery-long ## What test-all has no time for: kills at every stage, and the scenarios on Slurm 22.05
	$(MAKE) test-safety SAFETY_TESTS=is_finished_by_the_next
	$(MAKE) scenario test-safety test-control test-adoption LAB_IMAGE=bookworm

bench: image ## Time site.yml against one ping on NODES nodes; PLAYBOOK=FILE times another too
	$(BIN)/python -m tests.bench --nodes $(NODES) $(if $(PLAYBOOK),--playbook $(PLAYBOOK)) -- $(ARGS)

bench-others: image ## Time the other playbooks on 4 and on NODES nodes, and the modules on small and large inputs
	$(BIN)/python -m tests.bench.other_playbooks --nodes 4
	$(BIN)/python -m tests.bench.other_playbooks --nodes $(NODES)
	$(BIN)/python -m tests.bench.modules

bench-scale: image ## Time check, the plan and the rehearsal at 10,000 nodes
	$(BIN)/python -m tests.bench.scale
	$(BIN)/python -m tests.bench.rehearsal

docs: $(ENV) ## Write the generated docs again
	$(BIN)/python -m tools.write_reference

-include lab/*/*.mk
