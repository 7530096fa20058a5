"""Beside a site's own collectd config."""

import pytest

from tests.cluster.harness import wait_for
from tests.cluster.metrics.readings import cores_by_scontrol, exposed

MAIN = "/etc/collectd/collectd.conf"
OURS = "/etc/collectd/collectd.conf.d/hpcops-slurm.conf"
# The exec plugin reaps every child of collectd's, exit status and all.
SITE = """Hostname "mon"
Interval 1
LoadPlugin load
LoadPlugin exec
<Plugin exec>
  Exec "nobody" "/bin/true"
</Plugin>
LoadPlugin csv
<Plugin csv>
  DataDir "/tmp/csv"
</Plugin>
<LoadPlugin python>
  Globals true
</LoadPlugin>
<Plugin python>
  Import "json"
</Plugin>
"""
INCLUDE = 'Include "/etc/collectd/collectd.conf.d/*.conf"\n'


def write_main(cluster, text):
    cluster.sh("mon", f"cat >{MAIN} <<'END'\n{text}END")


@pytest.fixture
def role(cluster, tmp_path):
    """Runs the role from a playbook of the user's own."""
    playbook = tmp_path / "own.yml"
    playbook.write_text("- {hosts: mon, gather_facts: false, roles: [hpcops.slurm.metrics]}\n")
    return lambda *arguments, **settings: cluster.attempt(*arguments, playbook=playbook, slurm_metrics=settings)


def test_a_broken_collectd_leaves_a_slurm_change_in_place(cluster):
    ours, queue = cluster.sh("mon", f"cat {OURS}"), cluster.queue()
    # sshd has the port.
    run = cluster.attempt(
        slurm_metrics={"prometheus": {"port": 22}},
        slurm_config={"SlurmdParameters": ["config_overrides"], "MaxJobCount": 4321},
    )
    assert run.rc != 0
    assert "collectd could not be set up on mon. Slurm is not affected." in run
    assert "collectd is not listening on 127.0.0.1 port 22" in run
    assert "Not as planned  mon: collectd" in run
    assert cluster.sh("ctl", "scontrol show config | grep MaxJobCount").endswith("4321")
    assert cluster.queue() == queue
    assert cluster.sh("mon", f"cat {OURS}") == ours
    wait_for(lambda: exposed(cluster))


@pytest.mark.parametrize(
    ("main", "message"),
    [
        (SITE, f"does not read {OURS}. Add the line"),
        (INCLUDE + "LoadPlugin write_prometheus\n", f"{MAIN}, line 2 loads write_prometheus already"),
        (INCLUDE + "LoadPlugin no_such_plugin\n", "collectd refuses its config"),
        (INCLUDE + "<Plugin\n", "collectd refuses its config"),
    ],
    ids=["no include", "own endpoint", "unknown plugin", "bad syntax"],
)
def test_a_config_that_does_not_fit_is_named_and_collectd_runs_on(cluster, role, main, message):
    write_main(cluster, main)
    state = f"cat {OURS} {MAIN}; pgrep -x collectd"
    before = cluster.sh("mon", state)
    run = role(prometheus=True)
    assert run.rc != 0
    assert message in run
    assert cluster.sh("mon", state) == before


def test_the_names_that_a_sites_own_writer_gets(cluster, role):
    write_main(cluster, SITE + INCLUDE)
    assert '+    Host "aurora"' in role("--check", "--diff", host="aurora", interval=1)
    assert "aurora" not in cluster.sh("mon", f"cat {OURS}")
    assert role(host="aurora", interval=1).changed == {"mon"}

    def written():
        files = cluster.sh("mon", "cd /tmp/csv/aurora/core_states && grep -H . * || true").splitlines()
        rows = (line.split(":") for line in files if "epoch" not in line)
        return {name[: -len("-2000-01-01")]: float(row.split(",")[1]) for name, row in rows}

    expected = {"gauge-" + name: value for name, value in cores_by_scontrol(cluster).items()}
    wait_for(lambda: written() == expected)
    assert cluster.sh("mon", f"cat {MAIN}") == (SITE + INCLUDE).strip()
    assert cluster.host("mon").file("/tmp/csv/mon/load").is_directory
    assert not cluster.sh("mon", "ss -Hltn 'sport = 9103'")


def test_a_failure_is_seen_although_collectd_reaps_its_children(cluster):
    cluster.sh("mon", "mv /usr/bin/squeue /usr/bin/squeue.away; ln -s false /usr/bin/squeue")
    try:
        wait_for(lambda: "no job counts sent: squeue failed" in cluster.sh("mon", "journalctl -u collectd"))
    finally:
        cluster.sh("mon", "mv /usr/bin/squeue.away /usr/bin/squeue")
    assert not cluster.sh("mon", "grep -h ',0' /tmp/csv/aurora/job_states/gauge-all-total* || true")


def test_a_host_that_leaves_the_group_keeps_its_own_collectd(cluster):
    cluster.set_group("slurm_metrics", {})
    cluster.set_group("slurm_login", {"mon": None})
    cluster.site(slurm_config={"SlurmdParameters": ["config_overrides"], "MaxJobCount": 4321})
    mon = cluster.host("mon")
    assert not mon.file(OURS).exists
    assert not mon.file("/usr/local/lib/hpcops-slurm/hpcops_slurm").exists
    assert mon.service("collectd").is_running
