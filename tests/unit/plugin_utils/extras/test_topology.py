import random

import pytest

from plugins.module_utils._check import check_files
from plugins.module_utils._slurm import fault
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils import world
from tests.unit.plugin_utils.world import cluster_of, conf_of, controller, established, settings_of

FOUR = {"slurm_compute": ["n1", "n2", "n3", "n4"], "left": ["n1", "n2"], "right": ["n3", "n4"]}
BLOCKS = {"blocks": [{"name": "b", "groups": "right"}, {"name": "a", "Nodes": "n[1-2]"}], "BlockSizes": [2, 4]}
POWER = {"suspend": {"program": "/bin/off"}, "resume": {"program": "/bin/on"}}
CLOUD = POWER | {"cloud_nodes": [{"name": "c[1-3]", "CPUs": 2, "RealMemory": 2000}]}


@pytest.fixture(autouse=True)
def topology_plugins(monkeypatch):
    monkeypatch.setattr(world, "PLUGINS", [*world.PLUGINS, "topology_tree", "topology_block"])


def lines(topology, hosts=None, **surveys):
    settings = settings_of(hosts, FOUR, slurm_topology=topology)
    return cluster_of(settings, **surveys).sources["topology.conf"].splitlines()[1:]


def test_hosts_own_switch_wins_and_roots_get_a_top():
    listed = {"switches": [{"name": "all", "groups": ["left", "right"], "LinkSpeed": 100}]}
    assert lines(listed, {"n4": {"slurm_switch": 7}}) == [
        "SwitchName=all Nodes=n[1-3] LinkSpeed=100",
        "SwitchName=7 Nodes=n4",
        "SwitchName=top Switches=7,all",
    ]
    assert len(lines(listed | {"islands": "yes"}, {"n4": {"slurm_switch": 7}})) == 2


def test_any_tree_is_valid_whichever_nodes_are_unseen():
    generator = random.Random(0)
    for _ in range(40):
        hosts = {name: {"slurm_switch": f"s{generator.randrange(3)}"} for name in FOUR["slurm_compute"]}
        switches = [{"name": f"s{number}"} for number in range(3)]
        for number in range(3, 3 + generator.randrange(4)):
            switches.append({"name": f"s{number}", "Switches": [f"s{n}" for n in generator.sample(range(number), 2)]})
        unseen = dict.fromkeys(generator.sample(sorted(hosts), generator.randrange(4)))
        cluster = cluster_of(settings_of(hosts, FOUR, slurm_topology={"switches": switches}), **unseen)
        texts = {name: cluster.sources[name] for name in ("slurm.conf", "topology.conf")}
        assert check_files(texts, "22.05") == []


def test_known_node_that_is_away_changes_nothing():
    settings = settings_of(None, FOUR, slurm_topology=BLOCKS)
    assert lines(BLOCKS, ctl=established(settings), n3=None) == lines(BLOCKS)


def test_blocks_keep_their_order_and_a_short_one_waits():
    assert lines(BLOCKS) == ["BlockName=b Nodes=n[3-4]", "BlockName=a Nodes=n[1-2]", "BlockSizes=2,4"]
    assert lines(BLOCKS, n3=None) == ["BlockName=a Nodes=n[1-2]", "BlockSizes=2,4"]
    assert lines(BLOCKS, n3=None, ctl=controller(version="25.05.1"))[0] == "BlockName=b Nodes=n4"


@pytest.mark.parametrize(
    ("topology", "words"),
    [
        ("tree", r"gives n\[1-4\] no switch"),
        ("ring", "make it tree or block"),
        ({"switches": [{"name": "a", "groups": "lefts"}]}, "did you mean left"),
        ({"switches": [{"name": "a", "Nodes": "n[1-4]"}, {"name": "b", "Switches": "aa"}]}, "child aa, which is not"),
        ({"switches": [{"name": "a", "Nodes": "n[1-4]"}, {"name": "b", "Switches": "a,b"}]}, "loop"),
        ({"switches": [{"name": "a", "Nodes": "n[1-4"}]}, r"switches\[0\].Nodes"),
        (BLOCKS | {"BlockSizes": [2, 6]}, "powers of two"),
        (BLOCKS | {"BlockSizes": 3}, "has 2 nodes, but the base size is 3"),
        (BLOCKS | {"islands": True}, "no place in a block topology"),
    ],
)
def test_bad_topology_is_refused_offline(topology, words):
    with pytest.raises(Refusal, match=words):
        check_offline(settings_of(None, FOUR, slurm_topology=topology, slurm_version="24.11"))


@pytest.mark.parametrize(
    ("power", "groups", "awake"),
    [
        (POWER, {}, None),
        (POWER, {"slurm_login": ["n2"]}, "n2"),
        (CLOUD, {}, "n[1-2]"),
        (CLOUD | {"groups": "spare"}, {"spare": ["n1"]}, "n2"),
        (CLOUD | {"SuspendExcNodes": "c[1-3]:1"}, {}, "c[1-3]:1,n1,n2"),
    ],
)
def test_which_nodes_are_never_suspended(power, groups, awake):
    keys = dict(line.split("=", 1) for line in conf_of(groups=groups, slurm_power_saving=power)[1:])
    assert keys.get("SuspendExcNodes") == awake


def test_cloud_nodes_and_times():
    power = CLOUD | {"suspendtime": "90"}
    settings = settings_of(None, {"slurm_compute": []}, slurm_power_saving=power, slurm_config={"ResumeTimeout": 30})
    new, old = (
        set(cluster_of(settings, ctl=controller(version=version)).sources["slurm.conf"].splitlines())
        for version in ("24.11.5", "22.05.8")
    )
    assert {"NodeName=c[1-3] State=CLOUD CPUs=2 RealMemory=2000", "SuspendTime=90", "ResumeTimeout=30"} < new
    assert old - new == {"PrivateData=cloud", "SlurmctldParameters=cloud_reg_addrs"}


@pytest.mark.parametrize(
    ("power", "words"),
    [
        ({"resume": {"program": "/a"}}, "lacks 'suspend'"),
        (POWER | {"cloud_nodes": [{"name": "c1", "CPUs": 1}]}, "gives c1 no size"),
        (POWER | {"cloud_nodes": [{"name": "n1"}]}, "names n1 of slurm_compute"),
        (POWER | {"SuspendTime": "10m"}, "slurm_power_saving.SuspendTime: .* a number of seconds"),
    ],
)
def test_bad_power_saving_is_refused_offline(power, words):
    with pytest.raises(Refusal, match=words):
        check_offline(settings_of(slurm_power_saving=power))


def test_node_that_is_powered_down_has_no_fault():
    assert fault({"state": "IDLE+POWERED_DOWN+NOT_RESPONDING", "started": None, "reason": ""}) is None
