"""Harmless changes go through with every job alive, and with the lightest action."""

from tests.cluster.harness import wait_for

INVOCATION = "systemctl show --property=InvocationID --value slurmctld"


def test_limit_changes_without_a_restart(busy):
    started = busy.sh("ctl", INVOCATION)
    run = busy.site(
        slurm_partitions=[{"name": "batch", "Default": True, "MaxNodes": 2}], slurm_config={"MinJobAge": 600}
    )
    assert "partition batch: MaxNodes: (unset) -> 2  [reconfigure]" in run
    assert "MaxNodes=2" in busy.sh("ctl", "scontrol show partition batch")
    assert busy.sh("ctl", INVOCATION) == started


def test_node_is_added_and_removed_and_the_administrators_wishes_hold(busy, reconfigures):
    busy.variables["slurm_partitions"] = [{"name": "batch", "Default": True}, {"name": "closed"}]
    busy.site()
    busy.sh(
        "ctl", "scontrol update NodeName=n03 State=DRAIN Reason=fan; scontrol update PartitionName=closed State=DOWN"
    )
    waiting = busy.submit("--partition=closed")

    busy.reinstall("n04")
    busy.set_group("slurm_compute", {"n[01:04]": None})
    assert "again without --limit" in busy.refused("--limit", "n04")
    run = busy.site()
    assert f"node n04: added  [{'reconfigure' if reconfigures else 'restart'}]" in run
    assert busy.as_alice("srun -w n04 hostname").stdout == "n04\n"

    busy.set_group("slurm_compute", {"n[01:03]": None})
    busy.set_group("slurm_login", {"login": None, "n04": None})
    busy.site()
    assert "n04" not in busy.node_states()
    assert not busy.host("n04").service("slurmd").is_running

    busy.set_group("slurm_compute", {"n[01:04]": None})
    busy.site(slurm_new_nodes_drained=True)
    assert busy.node_states()["n04"] == "drained"

    assert busy.sh("ctl", "sinfo --noheader --nodes=n03 --format=%E") == "fan"
    assert busy.sh("ctl", "sinfo --noheader --partition=closed --format=%a") == "down"
    assert busy.queue()[waiting][0] == "PENDING"
    busy.sh("ctl", f"scancel {waiting}; scontrol update NodeName=n03 State=RESUME")


def test_consent_ends_just_the_named_job(busy):
    busy.set_group("slurm_compute", {"n[01:04]": None})
    busy.site()
    busy.sh("ctl", "scontrol update NodeName=n04 State=RESUME")
    job = busy.submit("--nodelist=n04")
    wait_for(lambda: busy.queue()[job][0] == "RUNNING")
    busy.reset()
    busy.site(slurm_allow=["job_loss:n04"])
    wait_for(lambda: job not in busy.queue())
    busy.sh("n04", "systemctl stop slurmd")


def test_node_that_was_set_down_stays_out_of_service(busy):
    # With its slurmd running, Slurm itself would return the node at its next ping.
    busy.sh("n03", "systemctl stop slurmd")
    busy.sh("ctl", "scontrol update NodeName=n03 State=DOWN Reason='bad DIMM'")
    busy.site(slurm_config={"MinJobAge": 700})
    assert busy.sh("ctl", "sinfo --noheader --nodes=n03 --format='%T %E'") == "drained bad DIMM"
    busy.sh("ctl", "scontrol update NodeName=n03 State=RESUME")
    wait_for(lambda: busy.node_states()["n03"] == "idle")


def test_redefined_idle_node_comes_back_in_service(busy):
    busy.site(slurm_nodes=[{"name": "n03", "CPUs": 1, "RealMemory": 512, "Features": "small"}])
    assert busy.as_alice("srun --constraint=small hostname").stdout == "n03\n"
    busy.site()
    assert busy.node_states()["n03"] == "idle"
