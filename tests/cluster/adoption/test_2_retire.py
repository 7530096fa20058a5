from tests.cluster.adoption.by_hand import play
from tests.cluster.harness import wait_for

_COPIES = "grep -rl 'somebody made' /etc /var/lib/hpcops-slurm || true"


def job_on(cluster, node):
    return cluster.sh("ctl", f"squeue --noheader --states=RUNNING --nodelist={node} --format=%i")


def test_a_job_that_outlasts_the_wait_is_named_and_its_node_stays_drained(cluster):
    queue = cluster.queue()

    run = play(cluster, "retire", slurm_retire="n02", slurm_retire_wait="0:01")

    assert run.rc != 0
    assert "Not retired, and left drained: n02." in run
    assert f"  {job_on(cluster, 'n02')} (alice, running" in run
    assert cluster.node_states()["n02"] == "draining"
    assert cluster.queue() == queue


def test_a_live_node_a_dead_one_and_the_controllers_own_are_retired(cluster):
    cluster.power_off("n03")
    reservation = "ReservationName=course Nodes=n[01-02] Users=alice StartTime=now+30days Duration=60"
    cluster.sh("ctl", "scontrol create " + reservation)
    cluster.sh("ctl", "scontrol update NodeName=n03 State=DOWN Reason=burnt")
    awaited = job_on(cluster, "n02")
    others = {job: state for job, state in cluster.queue().items() if job != awaited}
    cue = ("Waiting up to", lambda: cluster.sh("ctl", "scancel " + awaited))

    run = play(cluster, "retire", cue=cue, slurm_retire="ctl,n[02-03]", slurm_retire_wait=1)

    assert run.rc == 0, run
    assert "The reservation course will lose n02." in run
    assert "Nodes=n01 " in cluster.sh("ctl", "scontrol show reservation course")
    assert cue[0] in run
    assert "The partition wide will be left with no node." in run
    assert "n03: not reached, so it still has the cluster's keys." in run
    assert "Unreachable, and left" not in run
    assert list(cluster.node_states()) == ["n01"]
    assert cluster.queue() == others
    assert cluster.sh("n02", _COPIES + "; pgrep -x 'munged|slurmd' || true") == ""
    assert cluster.sh("n02", "systemctl is-enabled slurmd munge || true").split() == ["disabled"] * 2
    assert cluster.sh("ctl", "systemctl is-active slurmd munge slurmctld || true").split() == [
        "inactive",
        *["active"] * 2,
    ]


def test_site_brings_back_only_the_node_that_it_is_asked_to(cluster):
    cluster.power_on("n03")
    queue = cluster.queue()

    run = play(cluster, "site", slurm_allow=["return:n02"])

    assert run.rc == 0, run
    assert "Retired, so left out: ctl,n03." in run
    assert "n03: retired, but the cluster's keys are still there." in run
    assert sorted(cluster.node_states()) == ["n01", "n02"]
    assert cluster.queue() == queue
    job = cluster.submit("-p wide", "ctl")
    wait_for(lambda: job_on(cluster, "n02") == job)
