import ast

import pytest

from plugins.plugin_utils._metrics import Metrics, config, read_metrics, request
from plugins.plugin_utils._refusal import BadInput


def test_defaults_open_no_port():
    assert read_metrics({}) == Metrics("slurm", 30, 10, True, None)
    assert "prometheus" not in config(read_metrics({}))


@pytest.mark.parametrize("switch", [True, "yes", "True", {}, {"Port": "9103"}])
def test_prometheus_is_on_loopback_unless_told_otherwise(switch):
    assert 'Host "127.0.0.1"\n  Port "9103"' in config(read_metrics({"prometheus": switch}))


def test_values_as_people_type_them():
    typed = {"Host": " aurora ", "INTERVAL": "5", "jobs": "no", "timeout": None, "prometheus": {"address": "::"}}
    assert read_metrics(typed) == Metrics("aurora", 5, 5, False, ("::", 9103))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (True, "slurm_metrics is True; make it a mapping"),
        ({"intervall": 5}, "did you mean interval"),
        ({"interval": "30s"}, "slurm_metrics.interval is '30s'; make it a whole number from 1 to 3600"),
        ({"interval": 0}, "slurm_metrics.interval is 0"),
        ({"timeout": 31}, "no more than the interval"),
        ({"host": 'a"\nLoadPlugin exec'}, "slurm_metrics.host"),
        ({"prometheus": 9103}, "make it true, false or such as"),
        ({"prometheus": {"port": 70000}}, "slurm_metrics.prometheus.port is 70000"),
        ({"prometheus": {"address": "0.0.0.0:9103"}}, "make it an IP address"),
    ],
)
def test_bad_values_are_named(value, message):
    with pytest.raises(BadInput, match=message):
        read_metrics(value)


def test_the_code_that_is_sent_is_whole_and_suits_python_3_6():
    code = request(read_metrics({}))["code"]
    for text in code.values():
        for node in ast.walk(ast.parse(text, feature_version=(3, 6))):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert (node.module or node.names[0].name) + ".py" in code
