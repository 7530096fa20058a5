import random

import pytest

from plugins.module_utils._check import UNKNOWN_TO_TABLES, Finding, check_files, host_needs, vocabulary

BASE = "ClusterName=c\nSlurmctldHost=ctl\nNodeName=n[1-4]\n"
TREE = "TopologyPlugin=topology/tree"
GPUS = "GresTypes=gpu\nNodeName=g[1-2] Gres=gpu:a100:2"


def files_with(slurm="", **others):
    return {"/e/slurm.conf": BASE + slurm, **{f"/e/{name}.conf": text for name, text in others.items()}}


def check(slurm="", version="24.11", **others):
    return check_files(files_with(slurm, **others), version)


def assert_only(findings, verdict, words):
    assert [f"{finding.severity} {finding.rule}" for finding in findings] == [verdict]
    assert words in findings[0].message


def test_all_findings_come_at_once_with_place_and_key():
    findings = check("killwait=x\nInclude more.conf\nbroken", more="\nNodeName=m \\\n RealMemry=5")
    assert [(found.file, found.line, found.rule, found.key) for found in findings] == [
        ("/e/more.conf", 2, "unknown-key", "RealMemry"),
        ("/e/slurm.conf", 4, "bad-value", "KillWait"),
        ("/e/slurm.conf", 6, "syntax", ""),
    ]


@pytest.mark.parametrize(
    ("line", "verdict", "words"),
    [
        ("SlurmdTimout=5", "error unknown-key", "did you mean SlurmdTimeout?"),
        ("MetricsType=metrics/openmetrics", "error newer-key", "needs Slurm 25.11"),
        ("ConstrainCores=yes", "error wrong-file", "in cgroup.conf"),
        ("RealMemory=5", "error wrong-line", "on a NodeName line"),
        ("PowerPlugin=x", "warning obsolete-key", "ignores PowerPlugin"),
        ("ClusterName=d", "warning repeated-key", "only this value counts"),
        ("NodeName=x\u00a0CPUs=2", "warning bad-value", "no-break space"),
        ("KillWait=010", "warning bad-value", "octal, that is 8"),
        ("DefMemPerCPU=4G", "error bad-value", "megabytes"),
        ("SuspendTime=UNLIMITED", "error bad-value", "INFINITE"),
        ("ProctrackType=proctrack/cgroups", "error unknown-plugin", "did you mean proctrack/cgroup?"),
        ("MpiDefault=pmxi", "error unknown-plugin", "did you mean pmix?"),
        ("MpiDefault=mpi/pmix", "error bad-value", "bare name"),
        ("SchedulerParameters=defer,bf_contine", "warning unknown-flag", "did you mean bf_continue?"),
        ("SchedulerParameters=enable_configless", "warning unknown-flag", "move it to SlurmctldParameters"),
        ("SchedulerParameters=bf_window", "warning bad-value", "bf_window=VALUE"),
        ("SchedulerParameters=bf_window=2d", "warning bad-value", "whole number"),
        ("SchedulerParameters=kill_invalid_depend", "warning removed-flag", "DependencyParameters"),
        ("PrologFlags=Contian", "error unknown-flag", "did you mean Contain?"),
        ("PartitionName=p PreemptMode=never", "error unknown-flag", "requeue"),
        ("NodeName=gpu01\nPartitionName=p Nodes=gpu1,n1", "error undefined-node", "nearest node is gpu01"),
        ("NodeName=x[1-9999999999]\nPartitionName=p Nodes=x1", "error bad-hostlist", "1,000,000"),
        ("NodeName=x Gres=gpus:1\nGresTypes=gpu", "warning gres-type", "did you mean gpu?"),
        ("Include slurm.conf", "error include-loop", "/e/slurm.conf -> /e/slurm.conf"),
        (GPUS, "warning gres-count", "no gres.conf"),
        (TREE, "warning missing-topology", "topology.conf"),
    ],
)
def test_one_finding(line, verdict, words):
    assert_only(check(line), verdict, words)


@pytest.mark.parametrize(
    ("slurm", "others"),
    [
        ("SchedulerParameters=BF_CONTINUE,bf_window=2880\nCommunicationParameters=keepalivetime=5", {}),
        ("Prolog=/a\nProlog=/b\nMpiDefault=pmix\nCredType=cred/slurm\nTaskPlugin=affinity,task/cgroup", {}),
        ("NodeName=DEFAULT Sockets=2 CoresPerSocket=4\nNodeName=x ThreadsPerCore=2 CPUs=8", {}),
        ("NodeSet=s Feature=big\nPartitionName=p Nodes=s,n1,feature{ib}", {}),
        (GPUS, {"gres": "AutoDetect=nvml"}),
        (GPUS, {"gres": "NodeName=g1 AutoDetect=rsmi\nNodeName=g2 Name=gpu Type=A100 File=/dev/nvidia[0-1]"}),
        (GPUS, {"gres": "Include elsewhere.conf"}),
        (TREE, {"topology": "Include elsewhere.conf"}),
        ("Include /site/nodes.conf\nPartitionName=p Nodes=x[1-9]\nPreemptMode=requeue", {}),
    ],
)
def test_no_false_alarm(slurm, others):
    assert check(slurm, **others) == []


class TestReportsFromTheField:
    def test_cpus_that_do_not_fit_the_layout(self):
        findings = check("NodeName=DEFAULT Sockets=1 CoresPerSocket=4\nNodeName=x CPUs=8")
        assert_only(findings, "warning cpu-layout", "1 sockets x 4 cores x 1 threads on NodeName=x, so Slurm uses 4")

    def test_invented_autodetect_value(self):
        assert_only(check(GPUS, gres="AutoDetect=amdgpu"), "error unknown-flag", "rsmi")

    def test_gpu_type_that_matches_no_device(self):
        findings = check(GPUS, gres="Name=gpu Type=v100 File=/dev/nvidia[0-1]")
        assert_only(findings, "error gres-count", "g[1-2] declares 2 gpu:a100, but gres.conf gives 0")

    def test_count_in_the_place_of_a_type(self):
        findings = check("GresTypes=gpu\nNodeName=g Gres=gpu:8:1", gres="AutoDetect=rsmi")
        assert_only(findings, "warning gres-type", "looks like a count")

    def test_slurm_conf_key_in_slurmdbd_conf(self):
        findings = check(slurmdbd="DbdHost=d\nStorageType=accounting_storage/mysql\nSlurmctldPidFile=/x")
        assert_only(findings, "error wrong-file", "put it in slurm.conf")

    def test_removed_keys(self):
        assert_only(check("AccountingStorageLoc=x", "22.05"), "error removed-key", "removed in Slurm 20.11")
        assert_only(check("AccountingStoreJobComment=yes"), "error removed-key", "AccountingStoreFlags=job_comment")
        assert_only(check(cgroup="CgroupReleaseAgentDir=/x"), "error removed-key", "22.05")
        assert_only(check(cgroup="MaxKmemPercent=5"), "error removed-key", "23.11")
        assert_only(check(cgroup="CgroupAutomount=yes"), "warning obsolete-key", "ignores")
        assert check(version="23.02", cgroup="MaxKmemPercent=5\nCgroupAutomount=yes") == []

    def test_removed_plugin(self):
        assert check("SelectType=select/cons_res", "23.02.7") == []
        assert_only(check("SelectType=select/cons_res", "23.11.4"), "error removed-plugin", "use select/cons_tres")

    def test_plugin_of_a_later_release(self):
        assert_only(check("TopologyPlugin=topology/flat"), "error newer-plugin", "25.05")
        assert check("TopologyPlugin=topology/flat", "25.05") == []

    def test_node_defined_twice(self):
        assert_only(check("NodeName=n[3-6]"), "error duplicate-node", "n[3-4] is already defined by NodeName=n[1-4]")

    def test_topology_with_no_nodes(self):
        assert_only(check(TREE, topology=""), "error topology", "needs a SwitchName line")
        assert {found.message for found in check(TREE, topology="SwitchName=s")} == {
            "SwitchName=s must have either Nodes or Switches; give exactly one",
            "the topology holds none of the nodes of slurm.conf; list them under Nodes",
        }

    def test_undefined_child_switch(self):
        findings = check(TREE, topology="SwitchName=leaf1 Nodes=n[1-4]\nSwitchName=top Switches=leaf[1-2]")
        assert_only(findings, "error undefined-switch", "leaf2")

    def test_empty_value_that_swallows_the_next_key(self):
        assert_only(check("NodeName=x Features= Weight=5"), "error empty-value", "takes Weight=")


@pytest.mark.parametrize(
    "line",
    [
        "StoragePass=hunter2 hunter2",
        "StoragePass=a hunter2=hunter2",
        "StoragePas=hunter2",
        "StoragePass hunter2",
        "StorageType= StoragePass=hunter2",
        "StoragePass=hunter2\nStoragePass=hunter2",
    ],
)
@pytest.mark.parametrize("name", ["slurmdbd", "cgroup"])
def test_a_password_is_never_echoed(name, line):
    findings = check(**{name: "DbdHost=d\nStorageType=accounting_storage/mysql\n" + line})
    assert any(finding.line > 2 for finding in findings)
    assert "hunter2" not in repr(findings)


@pytest.mark.parametrize(
    ("version", "release"),
    [(None, vocabulary.NEWEST), ("99.05.1", vocabulary.NEWEST), ("20.11", "22.05"), ("24.11.5-202601011200", "24.11")],
)
def test_versions_outside_the_tables_use_the_nearest(version, release):
    assert f"Slurm {release} " in check("Zork=1", version)[0].message


def test_a_malformed_version_is_refused():
    with pytest.raises(ValueError, match="quotes"):
        check(version="24.1")


def test_only_unknown_names_may_be_overruled():
    findings = check("Zork=1\nJobSubmitPlugins=ours\nDebugFlags=Zork\nCacheGroups=0\nSelectType=select/cons_res")
    assert [finding.rule in UNKNOWN_TO_TABLES for finding in findings] == [True, True, True, False, False]


def test_ten_thousand_nodes_on_lines_of_their_own():
    nodes = "".join(f"NodeName=c{n} CPUs=2 Gres=gpu:1\n" for n in range(10000))
    partitions = "".join(f"PartitionName=p{n} Nodes=c[0-9999]\n" for n in range(50))
    gres = "".join(f"NodeName=c{n} Name=gpu File=/dev/nvidia0\n" for n in range(9999))
    assert_only(check("GresTypes=gpu\n" + nodes + partitions, gres=gres), "error gres-count", "on c9999 ")


@pytest.mark.parametrize("seed", range(20))
def test_any_text_gives_findings_and_never_an_exception(seed):
    rng = random.Random(seed)
    values = [
        '""',
        "0",
        "1",
        "²",
        "n[1-2]",
        "[",
        "gpu",
        "gpu:",
        ":",
        "(",
        "a,b",
        "1-",
        "9" * 5000,
        "DEFAULT",
        "ALL",
        "/x",
    ]

    def line(kind):
        head = rng.choice(vocabulary.line_kinds(kind))
        names = vocabulary.keys(kind, head).names(vocabulary.NEWEST) or ["X"]
        return " ".join(f"{key}={rng.choice(values)}" for key in [head, *rng.choices(names, k=4 if head else 1)] if key)

    for _ in range(15):
        files = {kind: "\n".join(line(kind) for _ in range(25)) for kind in vocabulary.FILE_KINDS}
        version = rng.choice(vocabulary.RELEASES)
        findings = check_files(files, version)
        assert findings
        assert all(isinstance(finding, Finding) and finding.file in files for finding in findings)
        assert all(need.file in files for need in host_needs(files, version))


def needs(slurm, version="24.11", **others):
    return {f"{need.role} {need.kind} {need.name}" for need in host_needs(files_with(slurm, **others), version)}


def test_needs():
    slurm = """
        JobSubmitPlugins=lua
        SlurmUser=slurm
        Prolog=/etc/prolog.d/*
        Prolog=beside-slurm-conf
        RebootProgram="/sbin/shutdown -r now"
        SlurmctldParameters=reboot_from_controller
        PartitionName=DEFAULT AllowGroups=chem,bio
        PartitionName=p
        PartitionName=q AllowGroups=all
    """
    assert needs(slurm, gres="AutoDetect=NVML\nNodeName=n1 AutoDetect=off", cgroup="CgroupPlugin=autodetect") == {
        "controller plugin job_submit_lua",
        "controller user slurm",
        "compute user slurm",
        "compute program /etc/prolog.d/*",
        "controller program /sbin/shutdown",
        "controller group chem",
        "controller group bio",
        "compute plugin gpu_nvml",
    }


def test_needs_follow_the_release():
    assert needs("TaskPlugin=task/none", "22.05") == {"compute plugin task_none"}
    assert needs("TaskPlugin=task/none", "24.11") == set()
    assert needs("JobContainerType=job_container/tmpfs", "25.11") == {"compute plugin namespace_tmpfs"}


def test_partitions_with_one_hostlist_each_get_their_finding():
    findings = check("PartitionName=a Nodes=n[1-5]\nPartitionName=b Nodes=n[1-5]\nNodeSet=c Nodes=n[1-5]")
    assert [(found.severity, found.rule, found.line, found.message.split()[0]) for found in findings] == [
        ("error", "undefined-node", 4, "PartitionName=a"),
        ("error", "undefined-node", 5, "PartitionName=b"),
        ("warning", "undefined-node", 6, "NodeSet=c"),
    ]
