import random

import pytest

from plugins.plugin_utils._changes import Meaning, actions_for, changes_between
from plugins.plugin_utils._harms import unseen_harms

BASE = "ClusterName=c\nNodeName=n[1-2] CPUs=2\nPartitionName=p Nodes=ALL\n"
RECONFIGURE = {"slurmctld": ["reload"], "slurmd": ["reload"]}
RESTART = {"slurmctld": ["restart"], "slurmd": ["restart"]}


def changes(new, old=BASE):
    return changes_between({"slurm.conf": old}, {"slurm.conf": new})


@pytest.mark.parametrize(
    ("new", "on_22_05", "on_24_11"),
    [
        (BASE + "MinJobAge=9", RECONFIGURE, RECONFIGURE),
        (BASE.replace("CPUs=2", "CPUs=2 Weight=3"), RECONFIGURE, RECONFIGURE),
        (BASE + "NodeName=n3", RESTART, RECONFIGURE),
        (BASE + "GresTypes=gpu", RESTART, RECONFIGURE),
        (BASE + "MaxJobCount=9", {"slurmctld": ["reload", "restart"], "slurmd": ["reload"]}, RECONFIGURE),
        (BASE + "SlurmdPort=9", RESTART, RESTART),
    ],
)
def test_lightest_action(new, on_22_05, on_24_11):
    assert actions_for(changes(new), "22.05") == on_22_05
    assert actions_for(changes(new), "24.11") == on_24_11


def test_layout_of_the_file_is_no_change():
    assert not changes(
        "# note\nnodename=DEFAULT cpus=2\nNodeName=n2\nNodeName=n1\nclustername=c\nPartitionName=p Nodes=ALL"
    )


def test_changes_are_described_by_name():
    described = [change.describe("24.11") for change in changes("ClusterName=c\nNodeName=n[1-4] CPUs=4")]
    assert described == [
        "node n[1-2]: CPUs: 2 -> 4  [reconfigure]",
        "node n[3-4]: added  [reconfigure]",
        "partition p: removed  [reconfigure]",
    ]


def test_stating_slurms_default_is_no_harm():
    assert not unseen_harms({}, Meaning.of("SlurmdSpoolDir=/var/spool/slurmd/\nSlurmdPort=6818"))
    assert [harm.consent for harm in unseen_harms({}, Meaning.of("AuthType=auth/slurm"))] == [
        "change:AuthType=auth/slurm"
    ]


@pytest.mark.parametrize(
    ("old", "new", "consents"),
    [
        ({}, "JobContainerType=job_container/none", []),
        ({"jobcontainertype": "job_container/tmpfs"}, "NamespaceType=namespace/tmpfs", []),
        ({}, "NamespaceType=namespace/linux", ["change:NamespaceType=namespace/linux"]),
        ({"namespacetype": "namespace/tmpfs"}, "", ["change:NamespaceType=job_container/none"]),
        ({}, "JobContainerType=job_container/tmpfs", ["change:JobContainerType=job_container/tmpfs"]),
    ],
)
def test_the_namespace_plugin_is_guarded_under_either_name(old, new, consents):
    assert [harm.consent for harm in unseen_harms(old, Meaning.of(new))] == consents


def test_any_hand_edit_can_be_compared():
    generator = random.Random(0)
    for _ in range(300):
        at = generator.randrange(len(BASE))
        edited = BASE[:at] + generator.choice(["", "[", "=", '"', "\n", " NodeAddr=[", "\\", "\0"]) + BASE[at + 1 :]
        assert bool(changes(BASE, old=edited)) == (Meaning.of(edited) != Meaning.of(BASE))
