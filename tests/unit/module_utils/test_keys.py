import pytest

from plugins.module_utils._check import tables
from plugins.module_utils._keys import REPEATED, canonical, takes_time


@pytest.mark.parametrize(
    ("arguments", "spelling"),
    [
        (("slurm.conf", "slurmdtimeout"), "SlurmdTimeout"),
        (("slurm.conf", "CPUS", "nodename"), "CPUs"),
        (("slurm.conf", "nodename", "NodeName"), "NodeName"),
        (("slurm.conf", "cachegroups"), "CacheGroups"),
        (("slurm.conf", "cpus"), "cpus"),
        (("gres.conf", "file", "Name"), "File"),
        (("cgroup.conf", "INCLUDE"), "Include"),
        (("other.conf", "aB"), "aB"),
    ],
)
def test_canonical(arguments, spelling):
    assert canonical(*arguments) == spelling


def test_times_are_told_from_plain_seconds():
    assert takes_time("maxtime", "partitionname")
    assert takes_time("PriorityDecayHalfLife")
    assert takes_time("PriorityCalcPeriod")
    assert not takes_time("GraceTime", "PartitionName")
    assert not takes_time("SuspendTime")
    assert not takes_time("MaxTime")


def test_repeated_keys_are_those_that_slurm_collects():
    rows = [row for row in tables.KEYS if row[0] == "slurm.conf" and row[2] in ("line", "array")]
    assert {name for row in rows for name in row[-1].lower().split()} | {"include"} == REPEATED
