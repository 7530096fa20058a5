import pytest

from plugins.module_utils._rehearsal.jobs import Job
from plugins.module_utils._retirement.drain import dependent_jobs, reservations
from plugins.plugin_utils._refusal import Consent, Refusal
from plugins.plugin_utils._retirement.leaving import without_retired
from plugins.plugin_utils._retirement.options import stored
from plugins.plugin_utils._retirement.waiting import drain_and_wait, foresee
from plugins.plugin_utils._run import Run
from plugins.plugin_utils._surveys import Surveys
from tests.unit.plugin_utils.world import PLUGINS, cluster_of, controller, settings_of, survey

NODES = {"slurm_compute": ["n1", "n2", "n3"]}
IDLE = {"running": [], "waiting": [], "reservations": [], "emptied": []}


@pytest.fixture
def left(tmp_path):
    def leave(retired=None, retiring=True, live=("n1", "n2", "n3"), groups=NODES, **variables):
        run, found = Run(tmp_path), controller({"retired": retired} if retired else None)
        found["controller"]["nodes"] = {
            name: {"state": "IDLE+DYNAMIC_NORM" if name == "dyn" else "IDLE"} for name in live
        }
        run.put("settings", settings_of(groups=groups, **variables))
        run.put("run", {"check_mode": False})
        run.put("retiring", retiring)
        return without_retired(run, Surveys({"ctl": found}, "ctl"))

    return leave


def test_every_mention_of_a_retired_node_leaves_the_files(left):
    settings = left(
        slurm_retire="n[2-3], far",
        slurm_nodes=[{"name": "n[1-3]", "Gres": "tape:1"}, {"name": "far", "CPUs": 1}],
        slurm_gres_config=[{"NodeName": name, "Name": "tape", "Count": 1} for name in ("n[1-2]", "n3")],
        slurm_partitions=[
            {"name": "a", "Nodes": "n[1-3]"},
            {"name": "b", "Nodes": "n3,far"},
            {"name": "c", "Nodes": "s"},
        ],
        slurm_topology={"switches": [{"name": "x", "Nodes": "n[1-2]"}, {"name": "y", "Nodes": "n3,far"}]},
        slurm_config={
            "NodeSet": {"name": "s", "Nodes": "n2"},
            "DownNodes": {"name": "n3", "State": "DRAIN", "Reason": "old"},
            "SuspendExcNodes": "n[2-3]:1,n[1-2]:1,far",
        },
    )
    plugins = [*PLUGINS, "topology_tree"]
    sources = cluster_of(settings, ctl=controller(plugins=plugins), n1=survey("n1", plugins=plugins)).sources
    lines = [line for name in ("slurm.conf", "gres.conf", "topology.conf") for line in sources[name].splitlines()]
    assert [" ".join(line.split()[:2]) for line in lines if "Node" in line] == [
        "SuspendExcNodes=n1:1",
        "NodeName=n1 CPUs=8",
        'NodeSet=s Nodes=""',
        "PartitionName=a Nodes=n1",
        'PartitionName=b Nodes=""',
        "PartitionName=c Nodes=s",
        "NodeName=n1 Name=tape",
        "SwitchName=x Nodes=n1",
    ]
    assert stored(settings.retirement) == {"retired": "far,n[2-3]"}


def test_site_keeps_retired_nodes_out_until_they_return_and_retires_none_itself(left):
    assert list(left("n[2-3]", retiring=False, slurm_retire="n1").hosts) == ["ctl", "n1"]
    assert stored(left("n[2-3]", retiring=False, slurm_allow="return:n2").retirement) == {"retired": "n3"}
    assert stored(left("n2", retiring=False, slurm_allow="return:n2").retirement) == {}


def test_a_node_is_named_as_slurm_or_the_inventory_does_and_its_host_keeps_other_roles(left):
    groups = {"slurm_compute": ["n1", "box.example.org"], "slurm_login": ["box.example.org"]}
    hosts = {"box.example.org": {"slurm_node_name": "n2"}}
    settings = left(groups=groups, hosts=hosts, slurm_retire=["box.example.org", "n3"])
    assert (settings.retirement.leaving, settings.retirement.hosts) == ({"n2", "n3"}, {"n2": "box.example.org"})
    assert settings.hosts["box.example.org"].roles == {"all", "login", "submit"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Name the nodes to retire"),
        ({"slurm_retire": "n22"}, "names n22, but the cluster has no such node; did you mean n2"),
        ({"slurm_retire": "n[1-3]"}, "would have no node"),
        ({"slurm_retire": "n[1-"}, "slurm_retire: .* bracket"),
        ({"slurm_retire": "n1; reboot"}, "slurm_retire is 'n1; reboot'"),
        ({"slurm_retire": "n1", "live": ()}, "slurmctld does not answer"),
        ({"slurm_retire": "dyn", "live": ["dyn"]}, "dynamic node"),
        ({"slurm_retire_wait": 7200}, "put it in quotes"),
        ({"slurm_retire_wait": "soon"}, "slurm_retire_wait is 'soon'"),
        (
            {"slurm_retire": "n1", "hosts": {"n1": {"slurm_node_name": "n2"}, "n2": {"slurm_node_name": "n1"}}},
            "n1 is a node, and also the host of the node n2",
        ),
    ],
)
def test_bad_requests_are_refused(left, options, words):
    with pytest.raises(Refusal, match=words):
        left(**options)


def jobs(*rows):
    queue = {
        number: Job(str(number), 0, state, 0, 0, 0, 60, nodes, "batch", asked, "")
        for number, (state, nodes, asked) in enumerate(rows, 1)
    }
    return IDLE | dependent_jobs(queue, {"n2", "n3"}, dead={"n3"})


def test_the_jobs_that_depend_on_the_nodes():
    found = jobs(
        ("RUNNING", "n[1-2]", "/"),
        ("SUSPENDED", "n1", "n[1-2]/"),
        ("COMPLETING", "n2", "/"),
        ("PENDING", "", "n3/"),
        ("COMPLETING", "n3", "/"),
        ("PENDING", "", "/n2"),
        ("RUNNING", "n1", "/"),
    )
    assert [[job["id"] for job in found[kind]] for kind in ("running", "waiting")] == [["1", "2", "3"], ["4"]]


def waited(views, limit=60, consent=()):
    """The controller's answers come in turn. Returns whether it was told to drain, and what was said."""
    calls, said = [], []

    def watch(drain, patience):
        calls.append(drain)
        return views[min(len(calls), len(views)) - 1]

    try:
        drain_and_wait(frozenset({"n2", "n3"}), limit, Consent.of(consent), watch, said.append)
    except Refusal as refusal:
        said.append(str(refusal))
    return any(calls), "\n".join(said)


def test_it_waits_for_jobs_and_speaks_only_when_they_change():
    busy = jobs(("RUNNING", "n2", "/"))
    drained, said = waited([busy, busy, busy, busy, IDLE])
    assert (drained, said.count("Waiting up to"), said.splitlines()[-1]) == (
        True,
        1,
        "Taking n[2-3] out of the cluster.",
    )
    assert "and wait with no limit for 1 job" in foresee(frozenset({"n2"}), float("inf"), Consent(), lambda *_: busy)


def test_jobs_that_outlast_the_wait_stop_it_unless_their_loss_is_accepted():
    busy = jobs(("RUNNING", "n2", "/"))
    assert waited([busy], 0)[1].endswith('["job_loss:n2"]}\'')
    assert waited([busy], 0, ["job_loss:n2"])[1].endswith("out of the cluster.")


def test_nothing_is_drained_while_a_waiting_job_or_a_reservation_would_be_lost():
    listing = "".join(
        f"ReservationName={name} StartTime=1 Duration=1 Nodes={nodes} NodeCnt=1 Flags={flags} X=1\n"
        for name, nodes, flags in [("a b", "n2", "SPEC_NODES"), ("c", "n[1-2]", ""), ("d", "n2", "MAINT,ALL_NODES")]
    )
    view = jobs(("PENDING", "", "n3/")) | {"reservations": reservations(listing, {"n2", "n3"})}
    drained, said = waited([view])
    assert not drained
    assert "1 (root, pending) in batch: asks for n3" in said
    assert "The reservation a b has no other node than n2" in said
    drained, said = waited([view], consent=["job_loss:1", "reservation:a%20b"])
    assert drained
    assert ("The reservation c will lose n2." in said, "reservation d" in said) == (True, False)
