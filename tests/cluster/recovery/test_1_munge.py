"""The munge key changes while jobs end."""

from tests.cluster.harness import wait_for
from tests.cluster.recovery.work import Stream, assert_hidden, copies_of, keys_of, kill, read_until

KEY = "/etc/munge/munge.key"
ROTATE = "hpcops.slurm.rotate_keys"
UP = ["ctl", "db", "n01", "n02"]
WITHOUT_N03 = ("--limit", ",".join(UP))


def test_hosts_switch_by_themselves_while_jobs_end_and_the_run_is_dead(cluster, tmp_path):
    (old,) = keys_of(cluster, KEY)
    cluster.sh("ctl", "scontrol update NodeName=n03 State=DOWN Reason=broken")
    cluster.sh("ctl", "scontrol update PartitionName=closed State=INACTIVE")
    stream = Stream(cluster, "munge")
    environment = {"ANSIBLE_LOCAL_TEMP": str(tmp_path)}
    with cluster.start("-vvv", "--diff", *WITHOUT_N03, playbook=ROTATE, env=environment) as process:
        output = read_until(process, "PLAY [Switch all hosts")
        wait_for(lambda: "hpcops-rotation" in cluster.sh("ctl", "scontrol --all show partitions"))
        kill(process)
    stream.start_ending(12)
    wait_for(lambda: cluster.host("ctl").run("systemctl is-active hpcops-slurm-rotation").rc != 0)
    (new,) = keys_of(cluster, KEY, UP)
    assert new != old
    assert cluster.host("ctl").service("slurmctld").is_running
    assert list(tmp_path.rglob("*.pickle"))
    assert_hidden(new, output, tmp_path)

    assert "rotate_keys is half done" in cluster.refused()
    finished = cluster.site(*WITHOUT_N03, playbook=ROTATE)
    assert "left for the next site.yml: n03" in finished
    assert "missed the moment" not in finished
    stream.assert_all_completed()
    for host in UP:
        assert copies_of(cluster, old, host) == []
        assert sorted(copies_of(cluster, new, host)) == [KEY, "/var/lib/hpcops-slurm/written" + KEY]
    assert cluster.sh("ctl", "sinfo --all --noheader --format=%R=%a | sort").split() == ["batch=up", "closed=inactive"]

    assert cluster.site().changed == {"n03"}
    assert keys_of(cluster, KEY) == {new}
    assert copies_of(cluster, old, "n03") == []
