# LAB_IMAGE is the hosts' base: trixie or bookworm (built here), or an image to pull, such as rockylinux:9.
export LAB_IMAGE ?= trixie
NODES ?= 32
# A suite spends half its time waiting for daemons, so two cores serve two at once.
LANES ?= 2

BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/collections
ENV := .venv/installed

# Longest first, so that the lanes end together.
SUITES := test-rpm lint unit test-slurm test-safety scenarios test-control test-upgrade test-publish test-vm test-recovery
SUITES += test-layouts test-compute test-metrics test-adoption test-access test-image

.PHONY: help setup image demo demo-down test test-all scenario test-old test-long test-recovery-long test-upgrade-long $(SUITES)
.PHONY: bench bench-others bench-scale docs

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

test-all: image ## All of test, and every feature
	@echo "Running $(LANES) suites at a time. Each prints its output when it ends."
	@$(MAKE) --no-print-directory --jobs=$(LANES) --output-sync=recurse --keep-going --old-file=image --old-file=$(ENV) $(SUITES)

# These two share a lab.
scenarios:
	$(MAKE) scenario
	$(MAKE) test-old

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

test-adoption: image ## Adopt a hand-made cluster with jobs, then retire nodes of it
	$(BIN)/pytest --verbose tests/cluster/adoption

test-compute: image ## Scripts, the health check, topology, power saving, further files and GPUs
	$(BIN)/pytest --verbose tests/cluster/compute

test-control: image ## Accounting, failover, REST, auth/slurm and configless mode
	$(BIN)/pytest --verbose tests/cluster/control

test-metrics: image ## collectd, Prometheus, the alert rules, the dashboard and the status playbook
	$(BIN)/pytest --verbose tests/cluster/metrics

# Galaxy's checks keep one core busy, while the lab mostly waits for its daemons.
test-publish: image ## Installs, the roles, other versions of Ansible and Python, and Galaxy's checks
	$(BIN)/pytest --quiet tests/publish & checks=$$!; \
	$(BIN)/pytest --verbose tests/cluster/install; deploys=$$?; \
	wait $$checks && exit $$deploys

test-recovery: image ## A munge key rotation, a backup and a restore, on a cluster with jobs
	$(BIN)/pytest --verbose tests/cluster/recovery --ignore tests/cluster/recovery/test_3_slurm_keys.py

test-recovery-long: image ## The same onto hosts with no packages, then the auth/slurm and JWT keys; not in test-all
	LAB_BARE=1 $(BIN)/pytest --verbose tests/cluster/recovery

# The quick tests fill the gaps that the one long compile leaves on the cores.
test-rpm: image ## Build real RPMs, run a cluster on them, and try what a build must refuse
	$(BIN)/python -c 'from lab.rpm.images import ensure_rpm_image; ensure_rpm_image()'
	$(BIN)/pytest --quiet tests/rpm --ignore tests/rpm/test_cluster.py & quick=$$!; \
	$(BIN)/pytest --verbose --capture=no tests/rpm/test_cluster.py; long=$$?; \
	wait $$quick && exit $$long

FAILED_CONVERSION := tests/cluster/upgrade/test_3_failed_conversion.py
test-upgrade: image ## Upgrade a busy cluster to a rebuild and then to 26.05, with a kill half way
	$(BIN)/pytest --verbose -rs tests/cluster/upgrade --ignore $(FAILED_CONVERSION)

test-upgrade-long: image ## An upgrade whose database conversion fails; not in test-all
	$(BIN)/pytest --verbose $(FAILED_CONVERSION)

test-vm: image ## Confinement and SSH access, on a node that is a virtual machine
	$(BIN)/pytest --verbose tests/cluster/vm

test-access: image ## Switching pam_slurm_adopt on and off, and undoing it
	$(BIN)/pytest --verbose tests/cluster/access

test-image: image ## Node images, and a node that boots from one
	$(BIN)/pytest --verbose tests/cluster/image

test-long: test-recovery-long test-upgrade-long ## What test-all has no time for: kills at every stage, and the scenarios on Slurm 22.05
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
