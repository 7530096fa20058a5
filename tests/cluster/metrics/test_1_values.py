import json
import re
from urllib.parse import quote

from lab.metrics.packages import PROGRAMS
from lab.shell import CHECKOUT
from tests.cluster.harness import wait_for
from tests.cluster.metrics.readings import cores_by_scontrol, cores_by_sinfo, exposed, fetch

SHIPPED = "roles/metrics/files"
PROMETHEUS_CONFIG = """
global: {scrape_interval: 1s}
rule_files: [/tmp/rules.yml]
scrape_configs:
  - {job_name: slurm, static_configs: [{targets: ["127.0.0.1:9103"]}]}
  - {job_name: again, honor_labels: true, static_configs: [{targets: ["127.0.0.1:9103"]}]}
"""


def test_cores_equal_slurms_own(cluster):
    wait_for(lambda: exposed(cluster, "job_states").get("all-running") == 1 == exposed(cluster)["all-allocated"] / 3)
    cores = exposed(cluster)
    assert cores == cores_by_scontrol(cluster) == cores_by_sinfo(cluster)
    assert [cores["all-" + state] for state in ("allocated", "idle", "other", "total")] == [3, 13, 8, 24]
    assert (cores["gpu-a100-idle"], cores["staff_2.0-total"], cores["all_partition-total"]) == (5, 16, 8)


def test_gpus_nodes_and_jobs(cluster):
    def of(plugin, partition):
        values = exposed(cluster, plugin).items()
        return {name.rpartition("-")[2]: n for name, n in values if n and name.rpartition("-")[0] == partition}

    assert of("gpu_states", "gpu-a100") == of("gpu_states", "all") == {"allocated": 1, "total": 4}
    assert of("node_states", "all") == {"idle": 1, "mixed": 1, "drained": 1, "total": 3}
    assert of("job_states", "all") == {"running": 1, "pending": 5, "total": 6}
    assert of("job_states", "batch") == of("job_states", "staff_2.0") == {"pending": 5, "total": 5}
    assert exposed(cluster, "job_states")["all_partition-total"] == 0


def test_the_endpoint_is_on_loopback(cluster):
    assert cluster.sh("mon", "ss -Hltn 'sport = 9103' | awk '{print $4}'") == "127.0.0.1:9103"


def test_alert_rules(cluster):
    cluster.sh("mon", f"{PROGRAMS}/promtool test rules /src/tests/cluster/metrics/alerts.yml")


def test_dashboard_queries_and_the_gap_while_slurmctld_is_down(cluster):
    def query(expression):
        answer = fetch(cluster, 9090, "/api/v1/query?query=" + quote(expression))
        return answer and json.loads(answer)["data"]["result"]

    def values(expression):
        return sorted(float(series["value"][1]) for series in query(expression))

    def chosen(text):
        return text.replace("$cluster", "slurm").replace("$partition", "gpu-a100")

    cluster.sh(
        "mon",
        f"sed 's/interval: 30s/interval: 1s/' /src/{SHIPPED}/slurm.rules.yml >/tmp/rules.yml\n"
        f"cat >/tmp/prometheus.yml <<END{PROMETHEUS_CONFIG}END\n"
        f"systemd-run --unit=prometheus {PROGRAMS}/prometheus --config.file=/tmp/prometheus.yml "
        "--storage.tsdb.path=/tmp/tsdb --web.listen-address=127.0.0.1:9090",
    )
    wait_for(lambda: query("slurm:cores and on () slurm:jobs and on () slurm:nodes and on () slurm:gpus"))
    dashboard = json.loads((CHECKOUT / SHIPPED / "slurm.dashboard.json").read_text())
    shown = {panel["title"]: values(chosen(panel["targets"][0]["expr"])) for panel in dashboard["panels"]}
    assert all(len(panel["targets"]) == 1 for panel in dashboard["panels"])
    assert shown == {
        "Cores in use": [3 / 16],
        "Nodes out of service": [1],
        "Running jobs": [1],
        "Pending jobs": [0],
        "Cores by state": [3, 5, 8],
        "Nodes by state": [0] * 8 + [1, 1],
        "Jobs by state": [0] * 5 + [1],
        "GPUs": [1, 4],
        "Cores in use, by partition": [0, 3 / 24, 3 / 24, 3 / 16, 3 / 16],
    }
    choices = {}
    for variable in dashboard["templating"]["list"][1:]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", chosen(variable["query"])).groups()
        choices[variable["name"]] = {found["metric"][label] for found in query(series)}
    assert choices == {"cluster": {"slurm"}, "partition": {"all", "all_partition", "batch", "gpu-a100", "staff_2.0"}}

    before, total = exposed(cluster), 'slurm:cores{partition="all", state="total"}'
    cluster.sh("ctl", "systemctl stop slurmctld")
    try:
        wait_for(lambda: "core_states: no values sent: scontrol" in cluster.sh("mon", "journalctl -u collectd"))
        wait_for(lambda: not exposed(cluster) and query(total) == [])
        wait_for(lambda: query('ALERTS{alertname="SlurmControllerSilent", cluster="slurm"}'))
    finally:
        cluster.sh("ctl", "systemctl start slurmctld")
    wait_for(lambda: exposed(cluster) == before and query(total))
    assert "core_states: Slurm answers again" in cluster.sh("mon", "journalctl -u collectd")
    assert values(f"min_over_time({total}[1h])") == [24]
    cluster.sh("mon", "systemctl stop prometheus")
