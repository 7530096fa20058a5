"""Set a cluster up with no help from the collection, and run playbooks on no more than a person would give them."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lab import playbooks
from lab.shell import output, tool
from tests.cluster.harness import Run, wait_for

PASSWORD = "chosen-long-ago-7"
_EVERY_HOST = """
chown -R root: /etc/slurm /usr/local/sbin; chmod -R go=u-w /etc/slurm /usr/local/sbin; chmod 755 /etc /usr /usr/local
printf 'a key that somebody made by hand, long ago' >/etc/munge/munge.key
case $(slurmd -V) in *' 22.'*) plugin=cgroup/v1;; *) plugin=disabled;; esac
echo CgroupPlugin=$plugin >/etc/slurm/cgroup.conf
[ $(hostname) != n01 ] || echo 'Name=scratch Count=2' >/etc/slurm/gres.conf
[ $(hostname) = ctl ] || rm /etc/slurm/job_submit.lua
mkdir -p /var/lib/slurm/slurmd; chown root: /var/lib/slurm/slurmd
systemctl enable munge; systemctl restart munge
"""
_CONTROLLER = f"""
systemctl enable --now mariadb
mariadb -e "CREATE DATABASE ledger"
mariadb -e "CREATE USER acct@localhost IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON ledger.* TO acct@localhost"
install -o slurm -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<END
DbdHost=ctl
SlurmUser=slurm
StorageType=accounting_storage/mysql
StorageUser=acct
StoragePass={PASSWORD}
StorageLoc=ledger
PurgeJobAfter=24months
END
systemctl enable --now slurmdbd
until sacctmgr -n show cluster 2>/dev/null; do systemctl is-active --quiet slurmdbd; sleep 0.3; done
sacctmgr -i add cluster byhand
sacctmgr -i add account physics Fairshare=10
sacctmgr -i add user alice account=physics
systemctl enable --now slurmctld
"""


def set_up(cluster):
    def prepare(host):
        output("docker", "cp", f"{Path(__file__).with_name('files')}/.", cluster.lab.container(host) + ":/")
        cluster.sh(host, _EVERY_HOST)

    with ThreadPoolExecutor() as pool:
        list(pool.map(prepare, cluster.hosts))
        cluster.sh("ctl", _CONTROLLER)
        list(pool.map(lambda host: cluster.sh(host, "systemctl enable --now slurmd"), cluster.hosts))
    wait_for(lambda: set(cluster.node_states().values()) == {"idle"})


def adopted(cluster):
    return cluster.lab.folder / "adopted"


def adopt(cluster, *arguments):
    reach = json.loads(cluster.lab.connections.read_text())["all"]
    inventory = cluster.lab.folder / "controller.yml"
    inventory.write_text(json.dumps({"all": {"hosts": {"ctl": reach["hosts"]["ctl"] | reach["vars"]}}}))
    return _run(inventory, "adopt", *arguments, slurm_adopt=str(adopted(cluster)))


def play(cluster, playbook, *arguments, **variables):
    """On the inventory that adopt wrote, and nothing else."""
    return _run(adopted(cluster) / "hosts.yml", playbook, *arguments, **variables)


def _run(inventory, playbook, *arguments, cue=("", lambda: None), **variables):
    """`cue` is a text, and what to do when the run has printed it."""
    argv = [tool("ansible-playbook"), "-i", str(inventory), "hpcops.slurm." + playbook, "--timeout", "3", *arguments]
    with subprocess.Popen(
        ["timeout", "900", *argv, "-e", json.dumps(variables)],
        env=playbooks.environment() | {"PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        lines = []
        for line in process.stdout:
            lines.append(line)
            if cue[0] in line:
                cue[1]()
    run = Run(process.returncode, "".join(lines))
    if "-vvv" not in arguments:
        print(run)
    return run
