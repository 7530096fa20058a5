"""A plain cluster with jobs gains each part of the control plane, and loses no job."""

import json

import pytest

from tests.cluster.control.steps import (
    await_record,
    is_old,
    start_stepping_job,
    submit_over_rest,
    take_a_step,
    token_of_alice,
)

CONFIG = {"ClusterName": "aurora", "StateSaveLocation": "/shared/state"}
SPANK = 'function slurm_spank_task_init(spank) spank:setenv("FROM_SPANK", "yes", true) end\n'


@pytest.fixture(scope="module")
def jobs(cluster):
    """The queue of a cluster that has one controller and nothing else."""
    cluster.set_group("slurm_controller", {"ctl": {}})
    cluster.set_group("slurm_database", {})
    cluster.set_group("slurm_rest", {})
    (cluster.inventory.parent / "mark.lua").write_text(SPANK)
    cluster.variables = {
        "slurm_config": CONFIG,
        "slurm_configless": False,
        "slurm_mariadb_config": {},
        "slurm_accounting": {},
        "slurm_spank_lua_scripts": ["mark.lua"],
    }
    cluster.site()
    start_stepping_job(cluster, "first")
    cluster.submit("--hold")
    return cluster.queue()


def test_database_that_cannot_be_reached_leaves_the_cluster_as_it_was(cluster, jobs):
    cluster.set_group("slurm_database", {"ctl2": {}})
    before = cluster.fingerprint(["ctl", "login", "n01"])
    # The host's own name counts as an external database, and nothing listens there.
    run = cluster.attempt(slurmdbd_config={"StorageHost": "ctl2"}, slurm_database_password="secret")
    assert run.rc != 0
    assert "cannot log in to the database server ctl2" in run
    assert cluster.fingerprint(["ctl", "login", "n01"]) == before


def test_enforcement_that_would_strand_the_queue_is_refused(cluster, jobs):
    run = cluster.refused(slurm_config=CONFIG | {"AccountingStorageEnforce": "associations"})
    assert "alice" in run


def test_accounting_rest_and_configless_arrive_under_jobs(cluster, jobs):
    cluster.set_group("slurm_rest", {"login": {}})
    cluster.variables |= {
        "slurm_configless": True,
        "slurm_mariadb_config": cluster.group_variable("slurm_mariadb_config"),
        "slurm_accounting": cluster.group_variable("slurm_accounting"),
        "slurm_config": CONFIG | {"AccountingStorageEnforce": "limits,qos"},
        "slurm_partitions": [{"name": "batch", "Default": True}, {"name": "quick", "QOS": "short"}],
    }
    # A login of root's own must not stand in for slurmdbd's.
    cluster.sh("ctl2", "printf '[client]\\nuser=root\\n' >/root/.my.cnf")
    cluster.site()
    assert cluster.queue() == jobs
    take_a_step(cluster, "first")
    assert "Include /run/slurm/conf/slurm.conf" in cluster.sh("n01", "cat /etc/slurm/slurm.conf")
    assert cluster.as_alice("srun --partition=quick --time=5 printenv FROM_SPANK").stdout == "yes\n"
    await_record(cluster, min(jobs), "RUNNING")
    await_record(cluster, json.loads(submit_over_rest(cluster, token_of_alice(cluster))[1])["job_id"], "COMPLETED")


def test_backup_must_share_the_state(cluster, jobs):
    cluster.set_group("slurm_controller", {"ctl2": {}, "ctl": {}})
    cluster.sh("ctl2", "cp -a /shared/state /tmp/copy; mount --bind /tmp/copy /shared/state")
    assert "ctl2 does not see what ctl writes in /shared/state" in cluster.refused()
    cluster.sh("ctl2", "umount /shared/state")


def test_backup_arrives_and_configless_goes_under_jobs(cluster, jobs):
    second = start_stepping_job(cluster, "second")
    before = cluster.queue()
    cluster.variables["slurm_configless"] = False
    cluster.site()
    assert cluster.sh("n01", "grep SlurmctldHost /etc/slurm/slurm.conf") == "SlurmctldHost=ctl\nSlurmctldHost=ctl2"
    assert cluster.queue() == before
    assert second in before
    for name in ("first", "second"):
        take_a_step(cluster, name)
    assert not cluster.site().changed


def test_auth_slurm_waits_for_an_empty_queue_and_then_replaces_munge(cluster, jobs):
    cluster.variables["slurm_config"] = cluster.variables["slurm_config"] | {"AuthType": "auth/slurm"}
    assert ("23.11" if is_old(cluster) else "change:AuthType=auth/slurm") in cluster.refused()
    if is_old(cluster):
        return
    cluster.sh("ctl", "scancel --user=alice; while squeue --noheader | grep .; do sleep 0.3; done")
    cluster.site(slurm_configless=True)
    assert not any(cluster.host(host).service("munge").is_running for host in cluster.hosts)
    job = cluster.as_alice("srun --nodes=2 printenv SLURM_JOB_ID").stdout.split()[0]
    await_record(cluster, job, "COMPLETED")
    assert submit_over_rest(cluster, token_of_alice(cluster))[0] == 200
    assert not cluster.site(slurm_configless=True).changed
