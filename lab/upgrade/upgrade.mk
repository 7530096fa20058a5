.PHONY: test-upgrade
test-all: test-upgrade

test-upgrade: image ## Upgrade a busy cluster to a rebuild and then to 26.05, with a kill half way
	$(BIN)/pytest --verbose -rs tests/cluster/upgrade
