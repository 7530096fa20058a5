"""A cluster with accounting in one container, and a way to run our modules there as Ansible would."""

import json
import subprocess
from pathlib import Path

import ansible

from tests.slurm.rehearsal_cluster import cgroup_conf

SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=ctl
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd-%n
SlurmdPidFile=/run/slurmd-%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
GresTypes=gpu
Licenses=matlab:10
NodeName=n[1-3] NodeHostname=ctl Port=[7001-7003] CPUs=2
PartitionName=batch Nodes=ALL Default=YES
PartitionName=debug Nodes=n3
"""
START_DATABASE = """
install -o slurm -m 0600 /dev/stdin /etc/slurm/slurmdbd.conf <<END
DbdHost=localhost
SlurmUser=slurm
StorageType=accounting_storage/mysql
StorageUser=slurm
StoragePass=lab
END
systemctl start munge mariadb
mariadb -e "create database slurm_acct_db; create user slurm@localhost identified by 'lab'"
mariadb -e "grant all on slurm_acct_db.* to slurm@localhost"
systemctl start slurmdbd
until sacctmgr -n show cluster >/dev/null 2>&1; do sleep 0.2; done
"""
_START_SLURM = """
for user in bob carol dave; do useradd --no-create-home $user; done
install -d -o slurm /var/lib/slurm/slurmctld
systemctl start slurmctld
until scontrol ping | grep -q UP; do sleep 0.2; done
for node in n1 n2 n3; do slurmd -N $node; done
until [ "$(sinfo -h -p batch -t idle -o %D)" = 3 ] && sacctmgr -n show tres | grep -q gpu; do sleep 0.2; done
"""


def start_cluster(host):
    host.write("/etc/slurm/slurm.conf", SLURM_CONF)
    host.write("/etc/slurm/cgroup.conf", cgroup_conf(host))
    host.run(START_DATABASE + _START_SLURM)
    install_ansible(host)


def install_ansible(host):
    """The part of it that modules import."""
    host.run("mkdir -p /opt/ansible/ansible; touch /opt/ansible/ansible/__init__.py")
    source = Path(ansible.__file__).with_name("module_utils")
    subprocess.run(["docker", "cp", "--quiet", source, f"{host.container}:/opt/ansible/ansible/"], check=True)
    host.run("python3 -m compileall -q /opt/ansible/ansible/module_utils/{_internal,common,compat,basic.py}")


def call(host, module, check=False, **arguments):
    command = f"PYTHONPATH=/opt/ansible python3 -m plugins.modules.{module}"
    request = json.dumps({"ANSIBLE_MODULE_ARGS": {**arguments, "_ansible_check_mode": check}})
    done = host.run(command, check=False, stdin=request)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def changes(host, module, check=False, **arguments):
    result = call(host, module, check, **arguments)
    assert not result.get("failed"), result["msg"]
    return result["changed"]


def converges(host, module, **arguments):
    assert changes(host, module, **arguments)
    again = call(host, module, **arguments)
    assert not again.get("failed") and not again["changed"], (again.get("msg"), again.get("diff"))


def refusal(host, module, **arguments):
    result = call(host, module, **arguments)
    assert result.get("failed") and not result.get("changed"), result
    return result["msg"]


def submit(host, user, options):
    script = f"runuser -u {user} -- sbatch --parsable --chdir=/tmp --output=/dev/null {options} --wrap 'sleep 999'"
    job = host.run(script).stdout.strip()
    if "--hold" not in options:
        host.run(f"until squeue -h -t R -j {job} | grep -q .; do sleep 0.1; done")
    return job


def cancel_jobs(host):
    host.run("squeue -h -o %i | xargs -r scancel; while squeue -h | grep -q .; do sleep 0.1; done")
