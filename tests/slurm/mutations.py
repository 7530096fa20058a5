"""Changes to valid files: some harmless, some fatal. Real Slurm says which."""

import re

from plugins.module_utils._check import vocabulary

# Lines to add to a file, one case on each line; " ; " stands for a line break.
ADDITIONS = {
    "slurm.conf": r"""
        slurmdtimeout = 0x10 # a comment
        SlurmdTimeout=08
        SlurmdTimeout=65536
        SlurmdTimeout=abc ; SlurmdTimeout=5
        SlurmdTimeout=5 KillWait=5
        SlurmdTimeout=\ ; 50
        SlurmdTimeout+=50
        SlurmdTimeout=""
        MaxJobCount=4k
        KillWait=4k
        MailDomain=
        MailDomain="a b"
        MailDomain=a b
        MailDomain="a#b c"
        MailDomain=a\#b
        Include=gres.conf
        Include *.conf
        AccountingStorageLoc=/var/log/acct
        AccountingStoreJobComment=yes
        SallocDefaultCommand=x
        CacheGroups=0
        SchedulerPort=7321
        FastSchedule=1
        FastSchedule=0
        CoreSpecPlugin=core_spec/none
        StorageHost=db
        RealMemory=5
        ControlMachine=old
        SlurmctldHost=ctl
        SlurmctldHost=b(10.9.8.9
        SelectType=select/cons_res
        SelectType=cons_tres
        SelectType=select/linear
        SelectType=select/linear ; SelectTypeParameters=CR_Memory
        SelectType=select/linear ; SelectTypeParameters=CR_Memory ; MaxNodeCount=100
        SelectTypeParameters=CR_Memory
        SelectTypeParameters=CR_Core,CR_CPU
        SelectTypeParameters=CR_CPU,CR_ONE_TASK_PER_CORE
        SelectTypeParameters=CR_LLN
        SchedulerType=sched/wiki
        SchedulerParameters=bf_contine,bf_window=x
        TaskPlugin=affinity
        TaskPlugin=task/none
        TaskPlugin=task/afinity
        TaskPluginParam=Sched
        TaskPluginParam=cores,threads
        TaskPluginParam=autobind=thread
        JobAcctGatherType=jobacct_gather/none
        JobAcctGatherParams=UsePss,NoShared
        JobSubmitPlugins=require_timelimit,job_submit/throttle
        JobSubmitPlugins=require_time_limit
        AuthType=munge
        AccountingStorageType=accounting_storage/filetxt
        AccountingStorageType=accounting_storage/mysql
        AccountingStorageEnforce=limit
        TopologyPlugin=topology/flat
        TopologyPlugin=topology/none
        AccountingStorageTRES=gres/gpu
        AccountingStorageTRES=gpu
        SchedulerParameters=max_job_bf=50
        PriorityFlags=NO_FAIR_TREE
        PrologSlurmctld=prolog.sh
        MaxNodeCount=3
        GresTypes=scratch
        ReconfigFlags=KeepParts
        SelectTypeParameters=""
        DebugFlags=Gres,Steps
        DebugFlags=Gress
        SlurmdDebug=loud
        SlurmdDebug=3
        EnforcePartLimits=maybe
        PreemptMode=REQUEUE
        PreemptMode=GANG
        PreemptType=preempt/partition_prio
        PreemptType=preempt/partition_prio ; PreemptMode=SUSPEND
        PreemptType=preempt/partition_prio ; PreemptMode=suspend,gang
        PreemptType=preempt/partition_prio ; PreemptMode=cancel,requeue
        PrologFlags=Contain,NoHold
        PrologFlags=X11
        PriorityMaxAge=7-0
        PriorityMaxAge=7days
        PriorityDecayHalfLife=0
        PriorityCalcPeriod=0
        PropagateResourceLimitsExcept=MEMLOCK,NOFILE
        PropagateResourceLimitsExcept=MEMLOK
        PropagateResourceLimitsExcept=memlock
        FirstJobId=100 ; MaxJobId=50
        MaxDBDMsgs=10
        MCSParameters=enforced
        SlurmSchedLogLevel=1
        SlurmctldPort=6820-6810
        SlurmctldPort=6810-6812
        CommunicationParameters=DisableIPv4
        Licenses=matlab:4,ansys
        Licenses=matlab:many
        GresTypes=gpu,shard
        NodeName=n1 NodeAddr=10.9.7.1
        NodeName=x[1-2],x2 NodeAddr=10.9.7.[1-3]
        NodeName=x[2-1] NodeAddr=10.9.7.1
        NodeName=x[1-2]y NodeAddr=10.9.7.[1-2]
        NodeName=r[1-2]x[1-2] NodeAddr=10.9.7.[1-4]
        NodeName=x[1-3] NodeAddr=10.9.7.[1-2]
        NodeName=x[1-2] NodeAddr=10.9.7.[1-3]
        NodeName=x[1-2] NodeAddr=10.9.7.1
        NodeName=x[1-2] NodeAddr=10.9.7.[1-2] NodeHostname=h
        NodeName=x[1-2] NodeAddr=10.9.7.[1-2] NodeHostname=h[1-3]
        NodeName=x[1-2] NodeAddr=10.9.7.[1-2] Port=7001-7002
        NodeName=x[1-2] NodeAddr=10.9.7.[1-2] Port=7001-7003
        NodeName=ALL NodeAddr=10.9.7.1
        NodeName=DEFAULT NodeAddr=10.9.7.1
        NodeName=default State=up ; NodeName=x NodeAddr=10.9.7.1
        NodeName=x NodeAddr=10.9.7.1 State=drained Reason="for repair"
        NodeName=x NodeAddr=10.9.7.1 CPUs=7 Sockets=2 CoresPerSocket=2
        NodeName=x NodeAddr=10.9.7.1 CPUs=0
        NodeName=x NodeAddr=10.9.7.1 RealMemory=64G
        NodeName=x NodeAddr=10.9.7.1 Features=
        NodeName=x NodeAddr=10.9.7.1 MaxTime=5
        NodeName=x NodeAddr=10.9.7.1 Gres=scratch:10G
        NodeName=x NodeAddr=10.9.7.1 Gres=scratch:ssd:no_consume:1
        NodeName=x NodeAddr=10.9.7.1 Gres=scratch:ssd:many
        NodeSet=odd Nodes=n1,n3 ; PartitionName=p Nodes=odd,n2
        NodeSet=odd Nodes=n1,n9
        NodeSet=odd Nodes=n1,n9 ; PartitionName=p Nodes=odd
        NodeSet=n1 Nodes=n2
        DownNodes=n9 State=broken
        PartitionName=batch Nodes=n1
        PartitionName=p Nodes=n[1-5]
        PartitionName=p Nodes=N1
        PartitionName=p Nodes=all
        PartitionName=p Nodes=ALL,n1
        PartitionName=p Nodes=""
        PartitionName=p Nodes="n1 n2"
        PartitionName=p Default=YES Alternate=q DefaultTime=20 MaxTime=10
        PartitionName=DEFAULT Nodes=n9 ; PartitionName=p
        PartitionName=DEFAULT Nodes=n9 MaxTime=x ; PartitionName=p Nodes=n1 MaxTime=5
        PartitionName=p MaxTime=1:2:3:4
        PartitionName=p MaxTime=infinite State=down OverSubscribe=force:2
        PartitionName=p State=closed
        PartitionName=p AllowQos=long
        PartitionName=p QOS=long
        PartitionName=p Exclusive=yes
        PartitionName=p OverSubscribe=true
        PartitionName=p Default=on
        PartitionName=p TRESBillingWeights="CPU=1.0,Mem=0.25G"
        PartitionName=p TRESBillingWeights="CPU=1.0,GRES/gpu=2"
    """,
    "gres.conf": r"""
        Name=scratch Count=10G
        Name=scratch Count=ten
        Name=scratch Count=1 ; Name=scratch Count=2
        Name=scratch Type=a Count=1 ; Name=scratch Count=2
        Name=scratch File=/dev/full Count=2
        Name=scratch MultipleFiles=/dev/full
        Name=scratch File=dev/full
        Name=scratch Fiel=/dev/full
        Name=fpga Count=1
        Name=gpu Type=a100 Count=1
        Name=gpu File=/dev/full
        Name=gpu Type=a100 File=/dev/full
        Name=gpu Type=a100 File=/dev/null
        Type=a100 Name=gpu
        NodeName=n9 Name=scratch
        NodeName=real Count=4
        AutoDetect=off
    """,
    "cgroup.conf": r"""
        ConstrainCores=yes
        ConstrainCore=yes
        ConstrainCores=on
        AllowedRAMSpace=99.5
        AllowedRAMSpace=99%
        CgroupAutomount=yes
        CgroupReleaseAgentDir=/etc/slurm/cgroup
        ConstrainKmemSpace=no
        TaskAffinity=no
        CgroupPlugin=v2
        CgroupPlugin=disabled
    """,
    "slurmdbd.conf": r"""
        SlurmctldPidFile=/run/slurmctld.pid
        PurgeJobAfter=12months ; ArchiveJobs=yes
        PurgeJobAfter=1year
        DebugLevel=loud
        DbdPort=70000
        StoragePass=two words
        StorageType=accounting_storage/slurmdbd
        StorageType=mysql
        AuthType=auth/mung
        PrivateData=jobs,secrets
    """,
}

_ROOT = "SwitchName=top Switches=s[1-2] ; SwitchName=s1 Nodes=real,n[1-2]"
TOPOLOGIES = [
    f"{_ROOT} ; SwitchName=s2 Nodes=n[3-4]",
    f"{_ROOT} ; SwitchName=s2 Nodes=n[2-9]",
    f"{_ROOT} ; SwitchName=s2 Switches=top",
    f"{_ROOT} ; SwitchName=s2",
    f"{_ROOT} ; SwitchName=s2 Nodes=n3 Switches=s1",
    f"{_ROOT} ; SwitchName=s2 Nodes=n3 ; SwitchName=s2 Nodes=n4",
    f"{_ROOT} ; SwitchName=s2 Node=n3",
    _ROOT,
    "SwitchName=s1 Nodes=n1",
    "BlockName=b1 Nodes=n[1-4]",
]

_ODD_VALUES = ["30", "0", "yes", "-5", "1.5", "10M", "4k", "099", "70000", "5000000000", "UNLIMITED", "1-00:00", "x"]
# Any value parses, but then the daemons listen elsewhere, or the one real node no longer matches its hardware.
_LEFT_ALONE = re.compile(
    r".*Port|.*Timeout|MaxNodeCount|MaxArraySize|MaxJobCount|Max\w*Id|Boards|\w*Sockets?\w*|ThreadsPerCore"
)


def added(files, name, lines):
    text = lines.strip().replace(" ; ", "\n") + "\n"
    return {"change": f"{name}: {lines.strip()}", "files": {**files, name: files.get(name, "") + text}, "node": "real"}


def listed_cases(files, name):
    return [added(files, name, lines) for lines in ADDITIONS[name].strip().splitlines()]


def topology_cases(files):
    with_tree = {**files, "slurm.conf": files["slurm.conf"] + "TopologyPlugin=topology/tree\n"}
    return [added(with_tree, "topology.conf", lines) for lines in TOPOLOGIES]


def random_case(rng, files, release):
    name = rng.choice(sorted(files))
    return rng.choice([_mistype_key, _restyle, _add_odd_value])(rng, files, name, release)


def _changed(files, name, text):
    return {"change": f"{name}:\n{text}", "files": {**files, name: text}, "node": "real"}


def _mistype_key(rng, files, name, release):
    key = rng.choice(list(re.finditer(r"\w+=", files[name])))
    at = rng.randrange(*key.span())
    text = files[name]
    return _changed(files, name, text[:at] + rng.choice(["", text[at] * 2, text[at].swapcase()]) + text[at + 1 :])


def _restyle(rng, files, name, release):
    def pair(match):
        key = rng.choice([str, str.lower, str.upper])(match[1])
        return key + rng.choice(["=", " = ", "=\t"]) + rng.choice(["{}", '"{}"']).format(match[2])

    text = re.sub(" ", lambda _: rng.choice([" ", "\t", " \\\n  ", " \\ # more\n"]), files[name])
    text = re.sub(r"(\w+)=(\S+)", pair, text).replace("\n", rng.choice(["\n", "\r\n", " # note\n"]))
    return _changed(files, name, rng.choice(["", "", "", "\ufeff"]) + text)


def _add_odd_value(rng, files, name, release):
    starts = {"": "", "NodeName": "NodeName=x NodeAddr=10.9.7.1 ", "PartitionName": "PartitionName=p "}
    line_kind = rng.choice(sorted(starts)) if name == "slurm.conf" else ""
    words = vocabulary.keys(name, line_kind)
    typed = [key for key in words.names(release) if words.get(key, release).type not in ("string", "line", "array")]
    keys = [key for key in typed if not _LEFT_ALONE.fullmatch(key)] or ["Count"]
    return added(files, name, f"{starts[line_kind]}{rng.choice(keys)}={rng.choice(_ODD_VALUES)}")
