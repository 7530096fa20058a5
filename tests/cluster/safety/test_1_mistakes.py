"""Ordinary mistakes are refused with their cause. No live file changes, and every job survives."""

import pytest

MISTAKES = {
    "misspelt key": ({"slurm_config": {"MaxJobCont": 5000}}, ["slurm_config.MaxJobCont", "MaxJobCount"]),
    "bad number": ({"slurm_config": {"MaxJobCount": "many"}}, ["slurm_config.MaxJobCount", "many"]),
    "removed plugin": (
        {"slurm_config": {"CheckpointType": "checkpoint/blcr", "SchedulerType": "sched/wiki2"}},
        ["sched/wiki2"],
    ),
    "duplicate node": ({"slurm_nodes": [{"name": "n[01-02]"}, {"name": "n02"}]}, ["slurm_nodes[1]", "n02 again"]),
    "undefined nodes": (
        {"slurm_partitions": [{"name": "batch", "Nodes": "n[01-09]"}]},
        ["slurm_partitions[0].Nodes", "n[04-09]"],
    ),
    "renamed partition": (
        {"slurm_partitions": [{"name": "main", "Default": True}]},
        ["would end 3 jobs", "job_loss:batch"],
    ),
    "cluster name": ({"slurm_config": {"ClusterName": "other"}}, ["belongs to the cluster cluster"]),
    "state folder": (
        {"slurm_config": {"StateSaveLocation": "/srv/state"}},
        ["StateSaveLocation would change", "holds no state"],
    ),
    "spool folder": ({"slurm_config": {"SlurmdSpoolDir": "/srv/spool"}}, ["lose track of its running jobs"]),
    "port": ({"slurm_config": {"SlurmdPort": 7000}}, ["change:SlurmdPort=7000"]),
    "lua with no script": ({"slurm_job_submit": {}, "slurm_config": {"JobSubmitPlugins": "lua"}}, ["job_submit.lua"]),
    "too much memory": (
        {"slurm_nodes": [{"name": "n03", "RealMemory": 99999999}]},
        ["slurm_nodes[0].RealMemory is 99999999"],
    ),
    "too many CPUs": ({"slurm_nodes": [{"name": "n03", "CPUs": 4096}]}, ["slurm_nodes[0].CPUs makes 4096 CPUs"]),
    "core layout": ({"slurm_nodes": [{"name": "n01", "CPUs": 1}]}, ["would end 1 job", "job_loss:n01"]),
    "cgroup.conf key": (
        {"slurm_cgroup_config": {"ConstrainCore": True}},
        ["slurm_cgroup_config.ConstrainCore", "ConstrainCores"],
    ),
    "gres.conf key": ({"slurm_gres_config": [{"Name": "gpu", "Fil": "/dev/null"}]}, ["slurm_gres_config[0].Fil"]),
    "missing prolog": (
        {"slurm_config": {"Prolog": "/etc/slurm/prolog.sh"}},
        ["n[01-03]: slurm_config.Prolog names the program"],
    ),
    "missing plugin": ({"slurm_gres_config": [{"AutoDetect": "nvml"}]}, ["gpu_nvml"]),
    "missing SPANK plugin": (
        {"slurm_spank_plugins": [{"name": "x", "path": "/opt/x.so"}]},
        ["login,n[01-03]", "/opt/x.so"],
    ),
    "smuggled line": (
        {"slurm_config": {"MailDomain": "a\nSlurmUser=alice"}},
        ["slurm_config.MailDomain", "line break"],
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake_is_refused(busy, mistake):
    variables, causes = MISTAKES[mistake]
    run = busy.refused(**variables)
    for cause in causes:
        assert cause in run


@pytest.mark.parametrize("mode", [(), ("--check",)])
def test_removing_a_busy_node_is_refused(busy, mode):
    busy.set_group("slurm_compute", {"n01": None, "n03": None})
    run = busy.refused(*mode, slurm_allow=["job_loss:n01"])
    assert "node n02: removed" in run
    assert "(alice, running " in run
    assert "on n02: n02 is no longer defined" in run
    assert "job_loss:n02" in run
    assert "drain" not in busy.node_states()["n02"]


def test_limit_cannot_leave_hosts_behind(busy):
    run = busy.refused("--limit", "ctl,n01", slurm_config={"MinJobAge": 600})
    assert "leaves out login,n[02-03]" in run
    assert "again without --limit" in run
