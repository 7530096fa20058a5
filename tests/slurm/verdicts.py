"""Valid files to start from, and real Slurm's verdict on changed ones."""

import json
from concurrent.futures import ThreadPoolExecutor

from plugins.module_utils._check import ERROR, check_files

WORKERS = 4

SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=ctl(10.9.9.1)
StateSaveLocation=/var/spool/state
SlurmdSpoolDir=/var/spool/slurmd
SlurmctldPidFile=/var/spool/slurmctld.pid
SlurmdPidFile=/var/spool/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu,scratch
NodeName=real NodeAddr=10.9.9.1 Gres=gpu:a100:2
NodeName=n[1-4] NodeAddr=10.9.8.[1-4] CPUs=8 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=1000
PartitionName=batch Nodes=real,n[1-4] Default=YES MaxTime=2-00:00:00
"""
GRES_CONF = "NodeName=real Name=gpu Type=a100 File=/dev/null,/dev/zero\n"
SLURMDBD_CONF = """\
DbdHost=localhost
PidFile=/var/spool/slurmdbd.pid
StorageType=accounting_storage/mysql
StoragePass=correct-horse
"""


def valid_files(version):
    cgroup_plugin = "cgroup/v1" if version == "22.05" else "disabled"
    return {"slurm.conf": SLURM_CONF, "gres.conf": GRES_CONF, "cgroup.conf": f"CgroupPlugin={cgroup_plugin}\n"}


def slurm_verdicts(slurm_host, cases):
    """For each case, "" if the daemons run, else their reason."""
    slurm_host.run("systemctl start munge")
    script = "unshare --net --mount --uts --pid --fork --mount-proc python3 tests/slurm/start_daemons.py"

    def judge(start):
        return json.loads(slurm_host.run(script, stdin=json.dumps(cases[start::WORKERS]), timeout=900).stdout)

    verdicts = [None] * len(cases)
    with ThreadPoolExecutor(WORKERS) as pool:
        for start, share in enumerate(pool.map(judge, range(WORKERS))):
            verdicts[start::WORKERS] = share
    return verdicts


def disagreements(slurm_host, cases):
    """Return the cases on which the checker and Slurm differ, and how many Slurm refused."""
    verdicts = slurm_verdicts(slurm_host, cases)
    differences = []
    for case, refusal in zip(cases, verdicts, strict=True):
        errors = [found.message for found in check_files(case["files"], slurm_host.version) if found.severity == ERROR]
        if bool(errors) != bool(refusal):
            differences.append(f"{case['change']!r}\n  Slurm: {refusal or 'runs'}\n  checker: {errors or 'no error'}")
    return differences, sum(map(bool, verdicts))
