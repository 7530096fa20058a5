.PHONY: test-compute
test-all: test-compute

test-compute: image ## Scripts, the health check, topology, power saving, further files and GPUs
	$(BIN)/pytest --verbose tests/cluster/compute
