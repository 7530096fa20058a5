import random

import pytest

from plugins.module_utils._usage import core_states, gpu_states, job_states, node_states, read_nodes

NAMES = ["batch", "gpu-a100", "a_b", "a.b", "a-idle", "All"]


def line(name="n1", state="IDLE", used=0, cores=8, partitions=("batch",), gres="(null)", gres_used="", reason=""):
    return (
        f"NodeName={name} CoresPerSocket=1  CPUAlloc={used} CPUEfctv={cores} CPUTot={cores} CPULoad=0.00 Gres={gres} "
        f"GresDrain=N/A {gres_used and 'GresUsed=' + gres_used} OS=Linux 6.1 #1 SMP  State={state} NextState=RESUME "
        f"{'Partitions=' + ','.join(partitions) if partitions else ''}  BootTime=None SlurmdStartTime=None "
        f"{reason and f'Reason={reason} [root@1]'}\n"
    )


def nodes_of(*lines):
    return list(read_nodes("".join(lines)).values())


@pytest.mark.parametrize("seed", range(20))
def test_any_cluster_is_counted_once_per_partition_and_once_in_all(seed):
    rng, facts = random.Random(seed), []
    for _ in range(rng.randrange(1, 60)):
        state = rng.choice(["IDLE", "MIXED", "MIXED+DRAIN", "IDLE+DRAIN", "DOWN+NOT_RESPONDING", "IDLE+CLOUD"])
        cores = rng.randrange(2, 300)
        used = rng.randrange(1, cores) if "MIXED" in state else 0
        facts.append((state, used, cores, rng.sample(NAMES, rng.randrange(4))))
    reasons = ["", "State=DOWN CPUTot=1 Partitions=x", "BootTime=1 CPUAlloc=9", "ünïcode\tand tabs"]
    nodes = nodes_of(*(line(f"n{i}", *fact, reason=rng.choice(reasons)) for i, fact in enumerate(facts)))
    counted = core_states(nodes)
    assert set(counted) == {"all"} | {name for *_, names in facts for name in names}
    for partition, row in counted.items():
        members = [fact for fact in facts if fact[3] and partition in ("all", *fact[3])]
        assert row["total"] == sum(cores for _, _, cores, _ in members) == row["allocated"] + row["idle"] + row["other"]
        assert row["allocated"] == sum(used for _, used, _, _ in members)
        assert row["other"] == sum(c - used for state, used, c, _ in members if "DRAIN" in state or "DOWN" in state)
        assert sum(node_states(nodes)[partition].values()) == 2 * len(members)


def test_a_partition_called_all_gets_a_name_that_is_free():
    nodes = nodes_of(line("n1", partitions=["all"]), line("n2", cores=2, partitions=["all_partition"]))
    totals = {name: row["total"] for name, row in core_states(nodes).items()}
    assert totals == {"all_partition_": 8, "all_partition": 2, "all": 10}


@pytest.mark.parametrize(
    ("text", "used", "state"),
    [
        ("ALLOCATED", 8, "allocated"),
        ("MIXED+RESERVED", 1, "mixed"),
        ("IDLE+MAINTENANCE+RESERVED", 0, "reserved"),
        ("MIXED+DRAIN", 1, "draining"),
        ("DOWN+DRAIN+NOT_RESPONDING", 0, "drained"),
        ("DOWN*", 0, "down"),
        ("IDLE+NOT_RESPONDING", 0, "unresponsive"),
        ("IDLE+CLOUD+POWERED_DOWN", 0, "powered_down"),
        ("ALLOCATED+NOT_RESPONDING+POWERING_UP", 8, "allocated"),
        ("UNKNOWN", 0, "other"),
    ],
)
def test_node_state(text, used, state):
    assert nodes_of(line(state=text, used=used))[0].state == state


def test_future_nodes_do_not_count():
    assert nodes_of(line(state="FUTURE")) == []


@pytest.mark.parametrize(
    ("gres", "used", "expected"),
    [
        ("gpu:4", "gpu:(null):3(IDX:0,2-3)", (3, 4)),
        ("gpu:a100:2(S:0,1),gpu:1g.5gb:7(S:0),shard:8", "gpu:a100:0(IDX:N/A),gpu:1g.5gb:2(IDX:2,4),shard:1", (2, 9)),
        ("gpu:2080:2,gpumem:no_consume:11G", "gpu:2080:1(IDX:0),gpumem:0", (1, 2)),
        ("gpu:1K", "gpu:0", (0, 1024)),
        ("mps:gpu:100", "", (0, 0)),
    ],
)
def test_gpus(gres, used, expected):
    assert tuple(gpu_states(nodes_of(line(gres=gres, gres_used=used)))["all"].values()) == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_job_counts_in_each_of_its_partitions_and_once_in_all(seed):
    rng = random.Random(seed)
    jobs = [
        (rng.choice(["PENDING", "RUNNING", "REQUEUE_HOLD"]), rng.sample(NAMES, rng.randrange(1, 3)))
        for _ in range(rng.randrange(50))
    ]
    listing = "".join(f"{state} {','.join(names)}\n" for state, names in jobs)
    counted = job_states(listing, nodes_of(line(partitions=["empty"])))
    assert counted["empty"]["total"] == 0
    for partition, row in counted.items():
        states = [state for state, names in jobs if partition in ("all", *names)]
        assert (row["pending"], row["other"]) == (states.count("PENDING"), states.count("REQUEUE_HOLD"))
        assert row["total"] == len(states)


def test_output_that_is_not_understood_is_an_error():
    with pytest.raises(ValueError, match="node n1"):
        read_nodes(line().replace("CPUTot", "Other"))
    with pytest.raises(ValueError, match="no job"):
        job_states("squeue: error: something\n", [])
