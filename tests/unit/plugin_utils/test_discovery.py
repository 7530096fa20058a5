import json
import random

import pytest

from plugins.plugin_utils._discovery import Node, Record, usable_memory
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import HARDWARE, cluster_of, controller, established, settings_of, survey


def test_memory_keeps_a_margin():
    generator = random.Random(0)
    for total in (int(2 ** generator.uniform(9, 24)) for _ in range(500)):
        assert total * 0.8 < usable_memory(total) <= total - min(total // 20, 8192)


def test_twins_on_both_sides_of_a_rounding_step_share_a_line():
    low = next(total for total in range(64000, 70000) if usable_memory(total) != usable_memory(total + 1))
    twins = {
        name: survey(name, hardware=HARDWARE | {"RealMemory": low + more}) for name, more in (("n1", 1), ("n2", 0))
    }
    assert cluster_of(**twins).sources["slurm.conf"].count("NodeName=") == 1


def test_dead_node_and_a_little_less_memory_change_nothing():
    cluster = cluster_of(ctl=established(), n1=None, n2=survey("n2", hardware=HARDWARE | {"RealMemory": 63000}))
    assert not [change for change in cluster.changes if change.kind != "cgroup.conf"]
    assert not cluster.warnings


def test_known_node_is_altered_only_with_consent():
    halved = survey("n2", member=True, key="key", hardware=HARDWARE | {"CPUs": 4, "ThreadsPerCore": 1})
    kept = cluster_of(ctl=established(), n2=halved)
    assert "NodeName=n[1-2] CPUs=8" in kept.sources["slurm.conf"]
    assert kept.warnings[0] == "n2: now has CPUs=4, not 8; ThreadsPerCore=1, not 2."
    assert "hardware:n2" in kept.warnings[1]
    taken = cluster_of(settings_of(slurm_allow=["hardware:n[1-2]"]), ctl=established(), n2=halved)
    assert "NodeName=n2 CPUs=4" in taken.sources["slurm.conf"]


def test_hosts_with_no_name_service_get_addresses():
    two = ["192.0.2.2", "198.51.100.2"]
    settings = settings_of(hosts={"n2": {"ansible_host": two[1]}})
    text = cluster_of(settings, ctl=controller(unresolved=["n1", "n2"]), n2=survey("n2", addresses=two)).sources[
        "slurm.conf"
    ]
    assert "SlurmctldHost=ctl(192.0.2.1)" in text
    assert "NodeAddr=192.0.2.1,198.51.100.2" in text
    with pytest.raises(Refusal, match="set slurm_address"):
        cluster_of(ctl=controller(unresolved=["n2"]), n2=survey("n2", addresses=two))


@pytest.mark.parametrize("seed", range(5))
def test_record_survives_being_stored(seed):
    generator = random.Random(seed)
    nodes = {
        f"n{generator.randrange(999):0{generator.choice([1, 4])}}": Node(
            (generator.choice([2, 4]), 1, 2, 1),
            generator.choice([512, 1024]),
            generator.choice([None, "h"]),
            generator.choice([None, "a"]),
        )
        for _ in range(50)
    }
    assert Record.of(json.loads(json.dumps(Record(nodes, "c").stored()))) == Record(nodes, "c")
