import re

import yaml

from tests.cluster.adoption.by_hand import PASSWORD, adopt, adopted, play
from tests.cluster.harness import wait_for

# What a restart changes.
_MOMENTARY = re.compile(
    r"^(Configuration data|BOOT_TIME|HASH_VAL|NEXT_JOB_ID).*|\b(\w*Time=\d{4}-\S+|CPULoad=\S+|FreeMem=\S+)", re.M
)


def effective(cluster):
    script = "for what in config nodes partitions topology; do scontrol --all show $what; done"
    script += "; sacctmgr -nP show assoc; sacctmgr -nP show config | grep -v BOOT_TIME"
    return _MOMENTARY.sub("", cluster.sh("ctl", script)).splitlines()


def test_adopt_finds_the_cluster_from_its_controller_and_only_reads(cluster):
    jobs = [cluster.submit(options, "ctl") for options in ("-w n01 --gres=scratch:1", "-w n02", "--hold -p wide")]
    wait_for(lambda: [cluster.queue()[job][0] for job in jobs] == ["RUNNING", "RUNNING", "PENDING"])
    before = cluster.fingerprint()

    run = adopt(cluster, "-vvv")

    assert run.rc == 0, run
    assert "The variables give back every setting that was read." in run, run
    assert cluster.fingerprint() == before
    assert not cluster.host("ctl").file("/var/lib/hpcops-slurm").exists
    written = {path: path.read_text() for path in adopted(cluster).rglob("*") if path.is_file()}
    assert not any(PASSWORD in text or "somebody made" in text for text in (run.output, *written.values()))
    variables = {}
    for path in (adopted(cluster) / "group_vars/all").iterdir():
        variables |= yaml.safe_load(written[path])
    assert {
        "name": "n[02-03]",
        "CPUs": 2,
        "State": "UNKNOWN",
        "RealMemory": 400,
        "Features": "fast",
        "pinned": True,
    } in (variables["slurm_nodes"])
    assert variables["slurm_gres_config"] == [{"NodeName": "n01", "Name": "scratch", "Count": 2}]
    assert variables["slurm_accounting"]["accounts"] == [{"name": "physics", "Fairshare": 10}]
    assert variables["slurm_files"] == {"mpi.conf": "files/mpi.conf", "prolog.sh": "files/prolog.sh"}
    assert adopted(cluster) / "files/root/usr/local/sbin/epilog" in written


def test_site_takes_over_with_no_consent_and_changes_no_setting(cluster):
    database = "systemctl show --property=MainPID mariadb munge"
    settings, queue, daemons = effective(cluster), cluster.queue(), cluster.sh("ctl", database)

    run = play(cluster, "site", "--diff")

    assert run.rc == 0, run
    assert PASSWORD not in run
    assert cluster.sh("n02", "head -1 /etc/slurm/slurm.conf").startswith("# Managed by hpcops.slurm")
    assert effective(cluster) == settings
    assert cluster.queue() == queue
    assert cluster.sh("ctl", database) == daemons
    assert cluster.sh("ctl", f"MYSQL_PWD={PASSWORD} mariadb -N -u acct ledger -e 'SELECT name FROM cluster_table'")
    (job,) = cluster.as_alice("srun -w n03 cat /run/prolog-ran", "ctl").stdout.split()
    assert "Comment=seen by the policy" in cluster.sh("ctl", "scontrol show job " + job)
