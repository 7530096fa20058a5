"""Scripts, the health check, topology, power saving and further files, on a live cluster."""

import re

import yaml

from tests.cluster.harness import wait_for

SCRIPTS = "/etc/slurm/scripts"


def reason(cluster, node):
    return cluster.sh("ctl", f"sinfo --noheader --Node --nodes={node} --format=%E")


def logged(cluster):
    return cluster.sh("ctl", "journalctl --identifier=slurm-site --output=cat --quiet")


def variables(cluster):
    return yaml.safe_load((cluster.inventory.parent / "group_vars" / "all.yml").read_text())


def test_prologs_run_in_order_and_the_epilog_cleans_up(cluster):
    job = cluster.as_alice("srun --nodelist=n01 sh -c 'echo $SLURM_JOB_ID; cat $SCRATCH/owner'", "ctl")
    number, owner = job.stdout.split()
    assert owner == "alice"
    assert f"job {number}" in logged(cluster)
    wait_for(lambda: not cluster.host("n01").file(f"/var/tmp/scratch/{number}").exists)


def test_topology_and_further_files_are_live(cluster):
    topology = cluster.sh("ctl", "scontrol show topology")
    assert re.search(r"SwitchName=leaf2 .*Nodes=n02\b", topology)
    assert re.search(r"SwitchName=top .*Switches=(cloud,spine|spine,cloud)", topology)
    assert [name for name in cluster.hosts if cluster.host(name).file("/etc/slurm/cloud.env").exists] == ["ctl"]
    config = cluster.sh("ctl", "scontrol show config")
    assert re.search(r"MinJobAge += 123 ", config)
    assert re.search(r"PMIxTimeout += 77\b", config)


def test_cloud_node_is_resumed_and_the_sites_own_are_never_suspended(cluster):
    assert re.search(r"SuspendExcNodes += n\[01-02\]", cluster.sh("ctl", "scontrol show config"))
    job = cluster.submit("--partition=cloud --nodelist=cloud2", "ctl")
    wait_for(lambda: "resume cloud2" in logged(cluster))
    cluster.sh("ctl", f"scancel {job}; scontrol update NodeName=cloud2 State=POWER_DOWN_FORCE Reason=test")
    wait_for(lambda: not cluster.queue())


def test_no_change_run_makes_one_call_per_node(cluster):
    run = cluster.site("-vvv")
    assert not run.changed
    modules = re.findall(r"Using module file \S+/(\w+)\.py", run.output)
    assert sorted(modules) == ["controller_survey", "host_survey", "host_survey"]


def test_broken_file_is_refused_by_the_rehearsal(cluster):
    files = variables(cluster)["slurm_files"] | {"tuning.conf": {"MinJobAges": 5}}
    run = cluster.refused(slurm_files=files)
    assert "slurm_files.tuning.conf: Slurm" in run
    assert "would not start on the new files" in run


def test_rollback_takes_a_further_file_back_and_leaves_a_new_runner(cluster):
    drop_in = "/run/systemd/system/slurmd.service.d/fail.conf"
    unit = "[Service]\nExecStartPre=/usr/bin/test ! -e /etc/slurm/job_container.conf\n"
    cluster.sh("n01", f"mkdir -p $(dirname {drop_in}); printf '{unit}' >{drop_in}")
    stated = variables(cluster)
    run = cluster.attempt(
        slurm_files=stated["slurm_files"] | {"job_container.conf": {"BasePath": "/var/tmp"}},
        slurm_scripts=stated["slurm_scripts"] | {"task_epilog": "files/log.sh"},
    )
    cluster.sh("n01", f"rm {drop_in}; systemctl daemon-reload")
    assert "job_container.conf: added  [reconfigure slurmctld, restart slurmd]" in run
    assert "The change failed and was rolled back" in run
    for node in ("n01", "n02"):
        cluster.sh(node, f"test ! -e /etc/slurm/job_container.conf; {SCRIPTS}/task_epilog.sh")


def test_sick_node_stays_drained_while_scripts_change_under_starting_jobs(cluster):
    cluster.sh("n02", "echo 'DIMM 3: \"ECC\" errors; $(reboot)' >/run/hardware-fault")
    words = "health check: DIMM 3: ECC errors; $(reboot)"
    wait_for(lambda: reason(cluster, "n02") == words)
    # An srun that meets a reconfigure may wait minutes before it asks again.
    jobs = "while sleep 0.5; do timeout 5 srun --nodelist=n01 echo ran >>/run/jobs.out; done"
    cluster.sh("ctl", f"systemd-run --unit=jobs --collect sh -c '{jobs}'")

    files = {"mpi.conf": None, "cloud.env": None, "new.env": {"content": "TOKEN=hush", "secret": True}}
    run = cluster.site(
        "-vvv",
        "--diff",
        slurm_scripts={"epilog": ["files/health.sh"]},
        slurm_files=variables(cluster)["slurm_files"] | files,
    )
    cluster.sh("ctl", "systemctl stop jobs; scancel --user=root")
    assert "mpi.conf: PMIxTimeout: 77 -> (unset)  [reconfigure]" in run
    assert "Drained or down:" in run
    assert "TOKEN" not in run
    assert cluster.sh("n01", "stat --format='%U %a' /etc/slurm/new.env; cat $_") == "slurm 600\nTOKEN=hush"
    assert "ran" in cluster.sh("ctl", "cat /run/jobs.out")
    assert reason(cluster, "n01") == "none"
    assert reason(cluster, "n02") == words
    # Steps that began before the change still know the runners' paths.
    assert cluster.sh("n01", f"{SCRIPTS}/task_prolog.sh; ls {SCRIPTS}/prolog.d") == ""
    assert not cluster.host("n01").file("/etc/slurm/mpi.conf").exists

    cluster.sh("ctl", "scontrol update NodeName=n02 State=DRAIN Reason='ticket 42'")
    assert cluster.host("n02").run(f"env -i SLURMD_NODENAME=n02 {SCRIPTS}/health_check.sh").rc == 1
    assert reason(cluster, "n02") == "ticket 42"
    cluster.sh("n02", "rm /run/hardware-fault")
    cluster.sh("ctl", "scontrol update NodeName=n02 State=RESUME")
    wait_for(lambda: not cluster.queue())


def test_node_that_is_powered_down_misses_a_change_and_catches_up(cluster):
    """The change is the way back from the previous test's variables."""
    cluster.sh("ctl", "scontrol update NodeName=n02 State=POWER_DOWN")
    wait_for(lambda: "suspend n02" in logged(cluster))
    cluster.sh("n02", "systemctl stop slurmd")
    closed_port = cluster.inventory.parent / "host_vars" / "n02" / "off.yml"
    closed_port.parent.mkdir(parents=True, exist_ok=True)
    closed_port.write_text("ansible_port: 1\n")
    run = cluster.site()
    assert "Powered down, and left for a run that finds them up: n02" in run
    assert "not responding" not in run

    closed_port.unlink()
    cluster.sh("ctl", "scontrol update NodeName=n02 State=RESUME")
    assert "n02" in cluster.site().changed
    wait_for(lambda: cluster.node_states()["n02"] == "idle")
    assert cluster.as_alice("srun --nodelist=n02 sh -c 'cat $SCRATCH/owner'", "ctl").stdout == "alice\n"
