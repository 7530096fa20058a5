import json
import re

from tests.cluster.harness import wait_for

STATUS = "hpcops.slurm.status"
QUIET = {"ANSIBLE_STDOUT_CALLBACK": "hpcops.slurm.quiet"}


def test_the_first_run_ends_with_the_summary(cluster):
    assert re.search(r"^all +3 +24 +0 +24 +0 +0/4$", cluster.first_run.output, re.M), cluster.first_run
    assert "Not as planned  none" in cluster.first_run


def test_site_ends_with_the_same_screen_and_calls_each_host_once(cluster):
    wait_for(lambda: cluster.node_states() == {"n01": "idle", "n02": "mixed", "n03": "drained"})
    status = cluster.site(playbook=STATUS, env=QUIET, slurm_status={"fail": True})
    assert "Out of service  n03: drained (bad DIMM)" in status
    site = cluster.site("-vvv")
    assert status.output.strip() in site
    assert not site.changed
    assert site.output.count("Using module file") == len(cluster.hosts)


def test_a_troubled_cluster_is_shown_and_left_as_it_is(cluster, tmp_path):
    cluster.sh("n02", "cp -p /etc/slurm/gres.conf /tmp; echo '# by hand' >>/etc/slurm/gres.conf")
    cluster.sh("n01", "systemctl stop ssh.socket ssh; pkill sshd || true")
    cluster.sh("ctl", "scontrol update NodeName=n01 State=DOWN Reason='no power'")
    try:
        before = cluster.fingerprint()
        run = cluster.attempt(playbook=STATUS, env=QUIET, slurm_status={"fail": "yes", "json": str(tmp_path / "s")})
        assert cluster.fingerprint() == before
    finally:
        cluster.sh("n01", "systemctl start ssh")
        cluster.sh("n02", "cp -p /tmp/gres.conf /etc/slurm")
        cluster.sh("ctl", "scontrol update NodeName=n01 State=RESUME")
    assert run.rc != 0
    assert "The cluster is unhealthy: 1 node down, 1 host not as planned, 1 host not read." in run
    assert "n01: down (no power)" in run
    assert "Not as planned  n02: /etc/slurm/gres.conf\nUnreachable     n01\n" in run
    written = json.loads((tmp_path / "s").read_text())
    assert written["partitions"]["all"]["cores"] == {"allocated": 3, "idle": 5, "other": 16, "total": 24}
    assert set(written["problems"]) == {"down", "drained", "drift", "unreachable"}


def test_a_stopped_controller_under_limit(cluster):
    cluster.sh("ctl", "systemctl stop slurmctld")
    try:
        run = cluster.site("--limit", "n02", playbook=STATUS)
        assert not cluster.host("ctl").service("slurmctld").is_running
    finally:
        cluster.sh("ctl", "systemctl start slurmctld")
    assert "Controller      ctl: slurmctld does not answer" in run
    assert not run.changed
    wait_for(lambda: cluster.node_states() == {"n01": "idle", "n02": "mixed", "n03": "drained"})


def test_an_unreachable_controller(cluster):
    cluster.sh("ctl", "systemctl stop ssh.socket ssh; pkill sshd || true")
    try:
        run = cluster.attempt(playbook=STATUS, env=QUIET, slurm_status={"fail": ["controller"]})
    finally:
        cluster.sh("ctl", "systemctl start ssh")
    assert run.rc != 0
    assert "ctl: could not be asked" in run
    assert "Slurm           mon,n[01-03]: " in run
    assert "The cluster is unhealthy: no answer from slurmctld." in run
