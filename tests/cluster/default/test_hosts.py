"""What the first run has left on the hosts."""

import pytest

from tests.cluster.harness import wait_for

DAEMONS = {"ctl": {"munge", "slurmctld"}, "login": {"munge"}, "n01": {"munge", "slurmd"}}


@pytest.mark.parametrize("name", DAEMONS)
def test_each_host_runs_only_its_own_daemons(cluster, name):
    host = cluster.host(name)
    for daemon in ("munge", "slurmctld", "slurmd"):
        assert host.service(daemon).is_running == (daemon in DAEMONS[name])
    assert all(host.service(daemon).is_enabled for daemon in DAEMONS[name])


def test_no_daemon_started_before_its_config(cluster):
    assert cluster.sh("n01", "journalctl -u slurmd | grep -c 'Started '") == "1"
    assert cluster.sh("n01", "journalctl -u munge | grep -c 'Started '") == "1"


def test_daemons_run_as_the_right_accounts(cluster):
    assert cluster.sh("ctl", "ps -o user= -p $(systemctl show -p MainPID --value slurmctld)") == "slurm"
    assert cluster.sh("n01", "ps -o user= -p $(systemctl show -p MainPID --value slurmd)") == "root"


def test_hosts_share_one_uid_one_key_and_one_config(cluster):
    script = "id -u slurm; sha256sum /etc/munge/munge.key /etc/slurm/slurm.conf; stat -c '%U %a' /etc/munge/munge.key"
    (answer,) = {cluster.sh(name, script) for name in cluster.hosts}
    assert answer.endswith("munge 400")


def test_like_nodes_share_a_line_with_a_memory_margin(cluster):
    (line,) = cluster.sh("ctl", "grep ^NodeName /etc/slurm/slurm.conf").splitlines()
    total = int(cluster.sh("n01", "slurmd -C | grep -o 'RealMemory=[0-9]*'").split("=")[1])
    assert line.startswith("NodeName=n[01-03] ")
    assert total * 0.8 < int(line.split("RealMemory=")[1]) < total


def test_policy_and_plugstack_are_only_where_needed(cluster):
    assert [name for name in cluster.hosts if cluster.host(name).file("/etc/slurm/job_submit.lua").exists] == ["ctl"]
    assert cluster.host("login").file("/etc/slurm/plugstack.conf").contains("plugstack.conf.d/")


@pytest.mark.parametrize(("name", "logs"), [("ctl", ["slurmctld", "sched"]), ("n01", ["slurmd"])])
def test_daemons_follow_their_rotated_logs(cluster, name, logs):
    cluster.sh(name, "for log in /var/log/slurm/*.log; do echo >>$log; done; logrotate --force /etc/logrotate.conf")
    for log in logs:
        assert cluster.host(name).file(f"/var/log/slurm/{log}.log.1").exists
        cluster.as_alice("srun -w n01 true")
        wait_for(lambda log=log: cluster.host(name).file(f"/var/log/slurm/{log}.log").size, 10)
