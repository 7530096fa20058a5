.PHONY: test-vm test-access test-image
test-all: test-vm test-access test-image

test-vm: image ## Confinement and SSH access, on a node that is a virtual machine
	$(BIN)/pytest --verbose tests/cluster/vm

test-access: image ## Switching pam_slurm_adopt on and off, and undoing it
	$(BIN)/pytest --verbose tests/cluster/access

test-image: image ## Node images, and a node that boots from one
	$(BIN)/pytest --verbose tests/cluster/image
