"""A live cluster of three nodes in one container, and a way to rehearse on it."""

import json

CONFIG = "/etc/slurm/slurm.conf"
STATE = "/var/lib/slurm/slurmctld"
SLURM_CONF = f"""\
ClusterName=lab
SlurmctldHost=ctl
SlurmUser=slurm
StateSaveLocation={STATE}
SlurmctldPidFile=/run/slurmctld.pid
SlurmctldLogFile=/var/log/slurm/slurmctld.log
SlurmdPidFile=/run/slurmd-%n.pid
SlurmdLogFile=/var/log/slurm/slurmd-%n.log
SlurmdSpoolDir=/var/lib/slurm/slurmd-%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
GresTypes=gpu
NodeName=n1 NodeHostname=ctl Port=7001 CPUs=4 Gres=gpu:2
NodeName=n2 NodeHostname=ctl Port=7002 CPUs=4
NodeName=n3 NodeHostname=ctl Port=7003 CPUs=4
PartitionName=batch Nodes=ALL Default=YES
PartitionName=long Nodes=ALL
"""
GRES_CONF = "NodeName=n1 Name=gpu File=/dev/gpu[0-1]\n"
CALL = """
import json
from plugins.module_utils._rehearsal import controller, node
from plugins.module_utils._rehearsal.stage import Request
request = Request({config!r}, {files!r}, {timeout})
verdict = node.rehearse(request, {node!r}) if {node!r} else controller.rehearse(request)
print(json.dumps(dict(verdict._asdict(), ended=[job._asdict() for job in verdict.ended])))
"""


def changed(old, new, text=SLURM_CONF):
    assert old in text
    return text.replace(old, new)


def without_node(name):
    return "".join(line for line in SLURM_CONF.splitlines(True) if not line.startswith(f"NodeName={name} "))


def rehearse(host, text=SLURM_CONF, files=None, node=None, timeout=60, config=CONFIG):
    """Rehearse slurmctld, or slurmd if a node is named."""
    files = {config: text, **(files or {})}
    return json.loads(host.python(CALL.format(config=config, files=files, node=node, timeout=timeout)))


def harm(verdict):
    return verdict["fatal"], verdict["unable"], verdict["ended"]


NO_HARM = (None, None, [])


def cgroup_conf(host):
    """What lets slurmd run in a container."""
    return "CgroupPlugin=cgroup/v1\n" if host.version == "22.05" else "CgroupPlugin=disabled\n"


def wait_until(host, condition):
    host.run(f"for i in $(seq 600); do {condition} && exit; sleep 0.1; done; exit 1")


def submit(host, options):
    script = f"cd /tmp; runuser -u alice -- sbatch --parsable -o /dev/null {options} --wrap 'sleep 1h'"
    return host.run(script).stdout.strip()


def start_cluster(host):
    """Job 1 runs on n1's GPUs and job 2 on n2. Job 3 and array 4 are held in partition long, and n3 is idle."""
    host.write(CONFIG, SLURM_CONF)
    host.write("/etc/slurm/gres.conf", GRES_CONF)
    host.write("/etc/slurm/cgroup.conf", cgroup_conf(host))
    host.run(f"""
        id alice || useradd alice
        mknod /dev/gpu0 c 1 3; mknod /dev/gpu1 c 1 5
        install -d -o slurm {STATE} /var/log/slurm
        test -f /etc/munge/munge.key || runuser -u munge -- mungekey
        systemctl start munge
        slurmctld
        for node in n1 n2 n3; do slurmd -N $node; done
    """)
    wait_until(host, "test $(sinfo -hN -p batch -t idle -o %T | grep -cx idle) = 3")
    for options in ("-w n1 --gres=gpu:2", "-w n2", "-p long --hold", "-p long --hold --array=1-5"):
        submit(host, options)
    wait_until(host, "test $(pgrep -cu alice -x sleep) = 2")
