"""A controller and a database host are destroyed, and come back from a backup."""

import os
import re
import signal

import pytest

from lab.images import chosen_base, ensure_image
from tests.cluster.harness import wait_for
from tests.cluster.recovery.work import assert_hidden, keys_of, kill, read_until

# Installing the packages takes longer than all the rest.
BARE = bool(os.environ.get("LAB_BARE"))
RESTORE = "hpcops.slurm.restore"
HISTORY = "sacct -anP --starttime=2020-01-01 --name=munge,before --format=JobID,JobName,User,State,Start,End,NodeList"
ACCOUNTS = "sacctmgr -nP show associations"
PARTITIONS = "sinfo --all --noheader --format=%R=%a | sort"


def submit(cluster, options):
    submitted = cluster.as_alice(f"sbatch --parsable --output=/dev/null {options}", "ctl")
    assert submitted.rc == 0, submitted.stderr
    return submitted.stdout.strip()


def state_of(cluster, job):
    return cluster.sh("ctl", f"sacct -nPX --jobs={job} --format=State")


def test_queue_and_history_come_back_whole(cluster, tmp_path):
    cluster.sh("ctl", "sacctmgr -i add account physics Description='Größe'; sacctmgr -i add user alice account=physics")
    cluster.sh("ctl", "echo mine >/etc/slurm/notes.txt; chmod 1777 /shared")
    done = submit(cluster, "-J before --wrap true")
    running, waiting = cluster.submit("", "ctl"), submit(cluster, "--hold --wrap 'echo script >/shared/ran'")
    since = submit(cluster, "--begin=now+1hour --wrap 'echo once >>/shared/once'")
    wait_for(lambda: state_of(cluster, done) == "COMPLETED" and state_of(cluster, running) == "RUNNING")
    queue, history, accounts = cluster.queue(), cluster.sh("ctl", HISTORY), cluster.sh("ctl", ACCOUNTS)
    (key,) = keys_of(cluster, "/etc/munge/munge.key")

    backup = cluster.site("-vvv", playbook="hpcops.slurm.backup")
    (archive,) = cluster.backups.iterdir()
    assert (archive.stat().st_mode & 0o777, cluster.backups.stat().st_mode & 0o777) == (0o600, 0o700)
    assert cluster.sh("db", "ls /var/lib | grep hpcops") == "hpcops-slurm"

    cluster.sh("ctl", f"scontrol update JobId={since} StartTime=now")
    late = cluster.submit("", "ctl")
    wait_for(lambda: state_of(cluster, since) == "COMPLETED" and state_of(cluster, late) == "RUNNING")
    refused = cluster.refused(playbook=RESTORE)
    assert all(words in refused for words in ("overwrite:state=", "overwrite:database=", f"job_loss:{late}"))
    cluster.sh("ctl", f"scancel {late}")
    wait_for(lambda: late not in cluster.queue())

    cluster.lab.start({"ctl": "ctl", "db": "db"}, ensure_image(chosen_base(), installed=not BARE))
    with cluster.start("-vvv", playbook=RESTORE, env={"ANSIBLE_LOCAL_TEMP": str(tmp_path)}) as process:
        output = read_until(process, "PLAY [Put the backup in place")
        kill(process)
    assert_hidden(key, backup.output + output, tmp_path)
    assert not list(tmp_path.rglob("*.gz"))
    assert f"so they are held: {since}." in cluster.site(playbook=RESTORE)

    assert cluster.queue() == queue
    assert (cluster.sh("ctl", HISTORY), cluster.sh("ctl", ACCOUNTS)) == (history, accounts)
    assert keys_of(cluster, "/etc/munge/munge.key") == {key}
    assert cluster.sh("ctl", "cat /etc/slurm/notes.txt") == "mine"
    assert cluster.sh("ctl", f"squeue --noheader --job={since} --format=%r") == "JobHeldUser"
    assert int(submit(cluster, "--wrap true")) > int(late)
    assert cluster.as_alice(f"scontrol release {waiting}; scancel {since} {running}", "ctl").rc == 0
    wait_for(lambda: state_of(cluster, waiting) == "COMPLETED")
    assert cluster.sh("n01", "cat /shared/ran /shared/once").split() == ["script", "once"]
    assert [path.name for path in cluster.backups.iterdir()] == [archive.name]


def live_restore(cluster, tmp_path, meanwhile):
    """Back up, and restore the state with consent. `meanwhile` is called once the restore has made its plan."""
    options = {"slurm_backup": {"folder": str(tmp_path)}, "slurm_restore": {"only": "state"}}
    cluster.site(playbook="hpcops.slurm.backup", **options)
    consent = re.findall(r"overwrite:state=[\w-]+", cluster.attempt(playbook=RESTORE, **options).output)
    with cluster.start(playbook=RESTORE, slurm_allow=consent, **options) as process:
        read_until(process, "PLAY [Plan the restore")
        os.killpg(process.pid, signal.SIGSTOP)
        try:
            meanwhile()
        finally:
            os.killpg(process.pid, signal.SIGCONT)
        return cluster.finish(process)


def test_job_that_starts_after_the_plan_stops_a_live_restore(cluster, tmp_path):
    jobs, partitions = [], cluster.sh("ctl", PARTITIONS)

    def start_job():
        jobs.append(cluster.submit("", "ctl"))
        wait_for(lambda: cluster.queue()[jobs[0]][0] == "RUNNING")

    run = live_restore(cluster, tmp_path, start_job)
    assert run.rc != 0
    assert all(words in run for words in ("Nothing was changed", f"job_loss:{jobs[0]}"))
    assert (cluster.queue()[jobs[0]][0], cluster.sh("ctl", PARTITIONS)) == ("RUNNING", partitions)
    cluster.sh("ctl", f"scancel {jobs[0]}")
    wait_for(lambda: jobs[0] not in cluster.queue())


@pytest.mark.skipif(not BARE, reason="part of the long suite")
def test_job_that_runs_during_a_live_restore_does_not_run_twice(cluster, tmp_path):
    job, partitions = submit(cluster, "--begin=now+1hour --wrap true"), cluster.sh("ctl", PARTITIONS)

    def run_job():
        cluster.sh("ctl", f"scontrol update JobId={job} StartTime=now")
        wait_for(lambda: job not in cluster.queue())

    assert live_restore(cluster, tmp_path, run_job).rc == 0
    assert cluster.sh("ctl", f"squeue --noheader --job={job} --format=%r") == "JobHeldUser"
    assert cluster.sh("ctl", PARTITIONS) == partitions
    cluster.sh("ctl", f"scancel {job}")
