.PHONY: test-vm
test-all: test-vm

test-vm: image ## Confinement and SSH access, on a node that is a virtual machine
	$(BIN)/pytest --verbose tests/cluster/vm
