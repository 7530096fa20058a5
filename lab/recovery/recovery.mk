.PHONY: test-recovery test-recovery-long
test-all: test-recovery

test-recovery: image ## A munge key rotation, a backup and a restore, on a cluster with jobs
	$(BIN)/pytest --verbose tests/cluster/recovery --ignore tests/cluster/recovery/test_3_slurm_keys.py

test-recovery-long: image ## The same onto hosts with no packages, then the auth/slurm and JWT keys; not in test-all
	LAB_BARE=1 $(BIN)/pytest --verbose tests/cluster/recovery
