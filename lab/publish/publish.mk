.PHONY: test-publish
test-all: test-publish

# Galaxy's checks keep one core busy, while the lab mostly waits for its daemons.
test-publish: image ## Installs, the roles, other versions of Ansible and Python, and Galaxy's checks
	$(BIN)/pytest --quiet tests/publish & checks=$$!; \
	$(BIN)/pytest --verbose tests/cluster/install; deploys=$$?; \
	wait $$checks && exit $$deploys
