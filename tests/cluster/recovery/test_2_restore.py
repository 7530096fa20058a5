"""A controller and a database host are destroyed, and come back from a backup."""

import os

from lab.images import chosen_base, ensure_image
from tests.cluster.harness import wait_for
from tests.cluster.recovery.work import assert_hidden, keys_of, kill, read_until

# Installing the packages takes longer than all the rest.
BARE = bool(os.environ.get("LAB_BARE"))
RESTORE = "hpcops.slurm.restore"
HISTORY = "sacct -anP --starttime=2020-01-01 --name=munge,before --format=JobID,JobName,User,State,Start,End,NodeList"
ACCOUNTS = "sacctmgr -nP show associations"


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
