.PHONY: test-control
test-all: test-control

test-control: image ## Accounting, failover, REST, auth/slurm and configless mode
	$(BIN)/pytest --verbose tests/cluster/control
