.PHONY: test-rpm

test-all: test-rpm

# The quick tests fill the gaps that the one long compile leaves on the cores.
test-rpm: image ## Build real RPMs, run a cluster on them, and try what a build must refuse
	$(BIN)/python -c 'from lab.rpm.images import ensure_rpm_image; ensure_rpm_image()'
	$(BIN)/pytest --quiet tests/rpm --ignore tests/rpm/test_cluster.py & quick=$$!; \
	$(BIN)/pytest --verbose --capture=no tests/rpm/test_cluster.py; long=$$?; \
	wait $$quick && exit $$long
