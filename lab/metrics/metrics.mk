.PHONY: test-metrics
test-all: test-metrics

test-metrics: image ## collectd, Prometheus, the alert rules, the dashboard and the status playbook
	$(BIN)/pytest --verbose tests/cluster/metrics
