import random

import pytest

from plugins.module_utils._grammar import parse
from plugins.plugin_utils._changes import NODE, Meaning
from plugins.plugin_utils._config_files import Site, config_files
from plugins.plugin_utils._control_keys import Server
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import HARDWARE, cluster_of, conf_of, controller, settings_of, survey

LAYOUT = "Sockets=2 CoresPerSocket=2 ThreadsPerCore=2"


def test_defaults_confine_jobs_and_share_nodes():
    cluster = cluster_of()
    lines = cluster.sources["slurm.conf"].splitlines()
    assert {"ProctrackType=proctrack/cgroup", "MpiDefault=pmix", "DefMemPerCPU=7552"} <= set(lines)
    assert lines[-2:] == [
        f"NodeName=n[1-2] CPUs=8 {LAYOUT} RealMemory=60416",
        "PartitionName=batch Default=YES Nodes=ALL",
    ]
    assert "ConstrainRAMSpace=YES" in cluster.sources["cgroup.conf"]
    assert cluster.sources["gres.conf"] is None
    assert not cluster.warnings


def test_pmix_is_the_default_only_where_the_build_has_it():
    plugins = [name for name in survey("x")["plugins"] if name != "mpi_pmix"]
    assert "MpiDefault" not in cluster_of(ctl=controller(plugins=plugins)).sources["slurm.conf"]


@pytest.mark.parametrize(
    ("config", "present", "absent"),
    [
        ({"returntoservice": None}, [], "ReturnToService"),
        (
            {"SchedulerParameters": ["bf_continue", "bf_window=9"]},
            ["SchedulerParameters=bf_continue,bf_window=9"],
            None,
        ),
        (
            {"SchedulerParameters": {"bf_continue": True, "bf_window": 9}},
            ["SchedulerParameters=bf_continue,bf_window=9"],
            None,
        ),
        ({"Prolog": ["/a", "/b"]}, ["Prolog=/a", "Prolog=/b"], None),
        ({"NodeSet": [{"name": "one", "Nodes": "n1"}]}, ["NodeSet=one Nodes=n1"], None),
        ({"PreemptMode": False, "JobRequeue": False}, ["PreemptMode=OFF", "JobRequeue=0"], None),
        ({"DefMemPerNode": 100}, ["DefMemPerNode=100"], "DefMemPerCPU"),
        ({"MaxMemPerCPU": 100}, ["DefMemPerCPU=100"], None),
        ({"SelectType": "select/linear"}, [], "SelectTypeParameters"),
        ({"MailDomain": "a b#c"}, ['MailDomain="a b\\#c"'], None),
    ],
)
def test_config_goes_over_the_defaults(config, present, absent):
    lines = conf_of(slurm_config=config)
    assert set(present) <= set(lines)
    assert not absent or not any(line.startswith(absent) for line in lines)


def test_flags_of_features_join_the_users(tmp_path):
    (tmp_path / "s.lua").write_text(
        "function slurm_job_submit(a, b, c) return 0 end\nfunction slurm_job_modify(a, b, c, d) return 0 end"
    )
    settings = settings_of(
        folder=tmp_path, slurm_config={"JobSubmitPlugins": "logging"}, slurm_job_submit={"script": "s.lua"}
    )
    assert (
        config_files(settings, Site("24.11", [Server("ctl")], True, {}, [])).value("JobSubmitPlugins") == "logging,lua"
    )


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ({"CPUs": 4}, f"{LAYOUT} RealMemory=60416 CPUs=4"),
        ({"CPUs": 3}, "RealMemory=60416 CPUs=3"),
        ({"threadspercore": 1}, "Sockets=2 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=60416"),
        (
            {"Boards": 1, "SocketsPerBoard": 2},
            "CoresPerSocket=2 ThreadsPerCore=2 RealMemory=60416 Boards=1 SocketsPerBoard=2",
        ),
    ],
)
def test_stated_layout_is_not_contradicted_by_discovery(keys, line):
    assert f"NodeName=n1 {line}" in conf_of(slurm_nodes=[{"name": "n1", **keys}])


def test_partitions_leave_out_unseen_nodes_and_get_their_own_memory_share():
    partitions = [{"name": "a", "Nodes": "n[1-3]"}, {"name": "b", "groups": ["big"]}, {"name": "c", "groups": "new"}]
    groups = {"slurm_compute": ["n1", "n2", "n3"], "big": ["n2", "ctl"], "new": ["n3"]}
    big = survey("n2", hardware=HARDWARE | {"RealMemory": 1000000})
    cluster = cluster_of(settings_of(slurm_partitions=partitions, groups=groups), n2=big, n3=None)
    assert cluster.unseen == ["n3"]
    assert cluster.sources["slurm.conf"].splitlines()[-3:] == [
        "PartitionName=a Nodes=n[1-2]",
        "PartitionName=b Nodes=n2 DefMemPerCPU=123904",
        'PartitionName=c Nodes=""',
    ]


def test_findings_name_the_variable():
    with pytest.raises(Refusal) as refusal:
        check_offline(
            settings_of(hosts={"n2": {"slurm_node": {"Weight": "x"}}}, slurm_partitions=[{"name": "p", "MaxTim": 1}])
        )
    assert "slurm_node.Weight of n2: " in str(refusal.value)
    assert "slurm_partitions[0].MaxTim: " in str(refusal.value)


@pytest.mark.parametrize("seed", range(5))
def test_no_value_smuggles_in_a_key_or_a_line(seed):
    generator, accepted = random.Random(seed), 0
    pieces = [" ", "\t", "\n", "\r", '"', "\\", "#", "=", "a", "SlurmUser=x", "'", "\u2028", "{{ 1 }}"]
    for _ in range(100):
        value = "".join(generator.choices(pieces, k=generator.randrange(5)))
        try:
            settings = settings_of(slurm_config={"MailDomain": value}, slurm_partitions=[{"name": "p", "QOS": value}])
        except Refusal:
            continue
        accepted += 1
        text = config_files(settings, Site("24.11", [Server("ctl")], True, {}, [])).texts["/etc/slurm/slurm.conf"]
        pairs = [pair for line in parse(text) for pair in line.pairs]
        assert [pair.value for pair in pairs if pair.key in ("MailDomain", "QOS")] == [value.strip()] * 2
        assert [pair.value for pair in pairs if pair.key in ("SlurmUser", "Nodes")] == ["slurm", "ALL"]
    assert accepted > 20


@pytest.mark.parametrize("seed", range(10))
def test_folded_lines_give_each_node_its_own_keys_in_any_inventory_order(seed):
    generator = random.Random(seed)
    names = sorted(
        {
            f"{generator.choice(['n', 'gpu', 'r1n'])}{generator.randrange(120):0{generator.choice([1, 3])}}"
            for _ in range(40)
        }
    )
    hosts = {
        name: {"slurm_address": f"{name}-ib", "slurm_node": {"Weight": generator.randrange(1, 3)}} for name in names
    }
    orders = (generator.sample(names, len(names)) for _ in range(2))
    (text,) = {cluster_of(settings_of(hosts, {"slurm_compute": order})).sources["slurm.conf"] for order in orders}
    assert text.count("NodeName=") == 2
    found = {name: (keys["nodeaddr"], int(keys["weight"])) for name, keys in Meaning.of(text).records[NODE].items()}
    assert found == {name: (own["slurm_address"], own["slurm_node"]["Weight"]) for name, own in hosts.items()}
