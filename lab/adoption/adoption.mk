.PHONY: test-adoption
test-all: test-adoption

test-adoption: image ## Adopt a hand-made cluster with jobs, then retire nodes of it
	$(BIN)/pytest --verbose tests/cluster/adoption
