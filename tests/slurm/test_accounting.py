"""The modules accounting, node_state and reservation, against real Slurm. The tests build on each other."""

import json
import time

import pytest

from plugins.module_utils._accounting import keys, values
from tests.slurm.accounting_cluster import call, cancel_jobs, changes, converges, refusal, start_cluster, submit
from tests.slurm.rehearsal_cluster import wait_until

SAMPLES = {
    values.count: 7,
    values.tres: {"cpu": 2048, "mem": "1.5T", "node": 2048, "gres/gpu": 3, "fs/disk": "2G"},
    values.wall_time: "2-04:30",
    values.factor: 0.25,
}


def every_key(table):
    return {key: SAMPLES[read] for key, read in table.items() if read in SAMPLES}


QOS = [
    {"name": "Short", "MaxWall": "4:00:00", "MaxTRESPU": "mem=1T,cpu=8", "Preempt": ["spot"], "Priority": 5},
    {"name": "spot", "PreemptMode": "REQUEUE", "GraceTime": 90, "PreemptExemptTime": "0:30", "UsageFactor": 0},
    {"name": "all", **every_key(keys.QOS), "Flags": ["NoDecay", "denyonlimit"], "Description": 'Zoë\'s | "own"; #1'},
]
ACCOUNTS = [
    {"name": "optics", "parent": "physics", "Fairshare": "parent", "QOS": "+spot", "coordinators": ["alice", "bob"]},
    {"name": "physics", "Fairshare": 10, "QOS": ["short", "normal"], "MaxJobs": 5, "coordinators": "alice"},
    {
        "name": "chem",
        "Description": "Wet: lab #2, O'Neil's: é",
        "Organization": "Science",
        **every_key(keys.ASSOCIATION),
    },
]
USERS = [
    {"name": "alice", "accounts": ["physics", "chem"], "AdminLevel": "operator"},
    {
        "name": "bob",
        "accounts": ["chem", "optics", {"name": "optics", "Partition": "debug", "MaxJobs": 1}],
        "DefaultAccount": "optics",
    },
    {"name": "Carol", "accounts": "physics", "DefaultQOS": "short", "QOS": ["-normal"]},
]
TREE = {"qos": QOS, "accounts": ACCOUNTS, "users": USERS}


@pytest.fixture(scope="module")
def host(slurm_host):
    start_cluster(slurm_host)
    return slurm_host


def shown(host, what):
    return sorted(host.run(f"sacctmgr -nP show {what}").stdout.splitlines())


def writes(host):
    return host.run("mariadb -Ne 'select count(*) from slurm_acct_db.txn_table'").stdout


def exported(host):
    code = "import json; from plugins.module_utils._accounting import export, state\n"
    return json.loads(host.python(code + "print(json.dumps(export.export(state.read_state('lab'))))"))


def test_a_tree_is_made_and_then_left_alone(host):
    before = writes(host)
    planned = call(host, "accounting", check=True, **TREE)
    assert "add user bob in optics on debug: MaxJobs=1" in planned["changes"], planned
    assert "account optics Coordinators=bob" in planned["diff"]["after"]
    assert writes(host) == before

    assert changes(host, "accounting", **TREE)
    assert shown(host, "assoc account=physics,optics format=Account,User,Partition,QOS,MaxJobs") == [
        "optics|bob|debug|normal,short,spot|1",
        "optics|bob||normal,short,spot|5",
        "optics|||normal,short,spot|5",
        "physics|alice||normal,short|5",
        "physics|carol||short|5",
        "physics|||normal,short|5",
    ]
    assert shown(host, "user alice,bob format=User,DefaultAccount,AdminLevel") == [
        "alice|physics|Operator",
        "bob|optics|None",
    ]

    before = writes(host)
    respelt = {"name": "short", "maxwalldurationperjob": "240", "MaxTRESPerUser": {"CPU": "8", "mem": "1024G"}}
    assert not changes(host, "accounting", **TREE | {"qos": [respelt, *QOS[1:]]})
    assert not changes(host, "accounting", prune=True, **exported(host))
    assert writes(host) == before


def test_keys_are_changed_and_cleared_and_others_are_left(host):
    converges(
        host,
        "accounting",
        qos=[
            {"name": "all", **dict.fromkeys(keys.QOS)},
            {"name": "short", "MaxTRESPerUser": "cpu=4", "Preempt": []},
            {"name": "long", "Flags": "NoReserve"},
        ],
        accounts=[
            {"name": "chem", **dict.fromkeys(keys.ASSOCIATION, -1), "parent": "science", "Description": "Dry"},
            {"name": "science", "coordinators": "dave"},
            {"name": "physics", "coordinators": []},
            {"name": "optics", "QOS": "+long", "DefaultQOS": "long", "coordinators": ["alice"]},
        ],
        users=[
            # The limit that she inherits becomes her own.
            {"name": "alice", "accounts": "physics", "MaxJobs": 5, "DefaultAccount": "physics", "AdminLevel": None},
            {"name": "bob", "accounts": ["optics", "chem", "science"], "MaxJobs": 3, "DefaultAccount": "science"},
            {"name": "carol", "accounts": "physics", "QOS": "long", "DefaultQOS": "long"},
            {"name": "dave", "accounts": "chem"},
        ],
    )
    assert shown(host, "qos short format=MaxWall,MaxTRESPU,Priority") == ["04:00:00|cpu=4|5"]
    assert shown(host, "assoc user=alice,bob WOPLimits format=User,Account,Partition,MaxJobs") == [
        *("alice|chem||", "alice|physics||5", "bob|chem||3", "bob|optics|debug|1", "bob|optics||3", "bob|science||3")
    ]
    assert {"name": "all"} in exported(host)["qos"]


def test_jobs_are_spared_and_pruning_takes_the_rest(host):
    queued = submit(host, "alice", "--hold --qos=short --time=120")
    running = submit(host, "dave", "--time=60")
    before = writes(host)
    narrower = {"accounts": [{"name": "physics", "QOS": "normal"}]}
    assert f"job {queued} (alice, queued): the user alice in physics may not use the QOS short" in refusal(
        host, "accounting", **narrower
    )
    assert "MaxWall=01:00:00" in refusal(host, "accounting", qos=[{"name": "short", "MaxWall": "1:00:00"}])
    assert f"job {running} (dave, running)" in refusal(
        host, "accounting", accounts=[{"name": "science", "GrpTRESMins": "cpu=0"}]
    )
    assert "qos[0].GrpTRES limits gres/fpga" in refusal(
        host, "accounting", qos=[{"name": "x", "GrpTRES": "gres/fpga=1"}]
    )
    small = {
        "qos": ["short"],
        "accounts": ["physics", {"name": "optics", "DefaultQOS": None}],
        "users": [{"name": "alice", "accounts": "physics"}, {"name": "bob", "accounts": "optics"}],
        "prune": True,
    }
    assert f"user dave in chem, which has job {running}" in refusal(host, "accounting", allow_stranding="dave", **small)
    assert changes(host, "accounting", check=True, allow_stranding="alice", **narrower)
    assert writes(host) == before

    host.run(f"scancel {running}")
    wait_until(host, f"sacct -nX -j {running} | grep -q CANCEL && ! squeue -h -u dave | grep -q .")
    assert {"remove account chem", "remove user carol", "remove QOS long"} <= set(
        call(host, "accounting", check=True, **small)["changes"]
    )
    converges(host, "accounting", **small)
    assert shown(host, "assoc format=Account,User,Partition") == [
        *("optics|bob|", "optics||", "physics|alice|", "physics||", "root|root|", "root||")
    ]
    assert shown(host, "user bob format=DefaultAccount") == ["optics"]
    assert shown(host, "qos format=Name") == ["normal", "short"]
    assert host.run("squeue -h -o '%i %q %r'").stdout == f"{queued} short JobHeldUser\n"
    cancel_jobs(host)

    # Slurm keeps deleted records, whose old limits must not come back with their names.
    converges(host, "accounting", qos=["spot"], accounts=["chem"], users=[{"name": "carol", "accounts": "physics"}])
    assert shown(host, "assoc user=carol format=QOS") == ["normal,short"]


def test_node_state(host):
    def states():
        return host.run("sinfo -h -N -p batch -o '%N %T %E'").stdout.replace("*", "").splitlines()

    job = submit(host, "root", "--nodelist=n1")
    drain = {"nodes": "n[1,2]", "state": "Drain", "reason": '"new" disks [2]'}
    planned = call(host, "node_state", check=True, **drain)
    assert planned["diff"] == {"before": "n[1-2] in service\n", "after": 'n[1-2] drain: "new" disks [2]\n'}
    converges(host, "node_state", **drain)
    assert f"{job} (root) on n1" in refusal(host, "node_state", nodes="ALL", state="down", reason="fire")
    assert "n9" in refusal(host, "node_state", nodes="n[3,9]", state="resume")
    converges(host, "node_state", nodes="ALL", state="down", reason="power", if_reason="power")
    assert states() == ['n1 draining "new" disks [2]', 'n2 drained "new" disks [2]', "n3 drained power"]
    converges(host, "node_state", nodes="n2", state="fail", reason="fan")
    host.run(f"scancel {job}")
    converges(host, "node_state", nodes=["n1", "n2"], state="down", reason="fire", wait=30)
    converges(host, "node_state", nodes="ALL", state="resume")
    assert states() == ["n1 idle none", "n2 idle none", "n3 idle none"]


def test_reservation(host):
    year = time.gmtime().tm_year + 1
    planned = {
        "name": "works",
        "start_time": f"{year}-01-31T08:00",
        "duration": "8:00:00",
        "nodes": "ALL",
        "users": "root",
    }
    assert changes(host, "reservation", check=True, **planned)
    converges(host, "reservation", **planned, flags=["maint", "Ignore_Jobs"])
    assert not changes(host, "reservation", name="works", end_time=f"{year}-01-31 16:00", nodes="n3,n[1-2]")
    moved = {"start_time": f"{year}-02-01", "nodes": "n2", "users": ["root", "bob"], "flags": ["MAINT", "magnetic"]}
    converges(host, "reservation", **planned | moved, licenses="matlab:2")
    listing = host.run("scontrol -o show reservation works").stdout
    assert f"StartTime={year}-02-01T00:00:00 EndTime={year}-02-01T08:00:00 Duration=08:00:00 Nodes=n2" in listing
    converges(host, "reservation", name="works", state="absent")

    weekly = {
        "name": "class",
        "start_time": "2020-01-06T09:00",
        "duration": "90",
        "flags": "weekly",
        "accounts": "Physics",
    }
    converges(host, "reservation", **weekly, node_count=1, partition="debug")
    assert not changes(host, "reservation", **planned | {"start_time": "2020-01-01"})

    current = {"name": "demo", "start_time": "now", "duration": "60", "nodes": "n1", "users": ["alice", "bob"]}
    converges(host, "reservation", **current)
    job = submit(host, "alice", "--hold --time=50 --reservation=demo")
    assert f"{job} (alice" in refusal(host, "reservation", name="demo", state="absent")
    assert "time, access" in refusal(host, "reservation", **current | {"duration": "30", "users": "bob"})
    converges(host, "reservation", **current | {"duration": "2:00:00"})
