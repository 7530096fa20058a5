import json
import random

import pytest

from plugins.module_utils._hostlist import expand
from plugins.plugin_utils._refusal import BadInput
from plugins.plugin_utils._run import DONE, FAILED, UNREACHABLE, Outcome
from plugins.plugin_utils._status import make_status
from plugins.plugin_utils._status_options import read_status_options
from plugins.plugin_utils._status_screen import WIDTH, screen

SLURM_STATES = {"idle": "IDLE", "drained": "IDLE+DRAIN", "down": "DOWN", "unresponsive": "IDLE+NOT_RESPONDING"}


def answered(version="24.11.5-4"):
    return Outcome(DONE, "", [{"version": version}])


def node(state="idle", reason="", partitions=("batch",), **overrides):
    usage = [list(partitions), state, 64, 0, 0, 0]
    return {"state": SLURM_STATES.get(state), "started": 1, "reason": reason, "usage": usage} | overrides


def test_a_small_cluster():
    surveys = {"ctl": answered(), "n1": answered(), "n2": answered(None), "n3": Outcome(UNREACHABLE)}
    nodes = {"n1": node(), "n2": node("drained", "fan"), "n3": node("unresponsive")}
    status = make_status("ctl", surveys, nodes, {"n1": "/etc/slurm/slurm.conf"})
    assert screen(status) == [
        "Controller      ctl: slurmctld answers",
        "Slurm           ctl,n1: 24.11.5-4",
        "                n2: not installed",
        "",
        "Partition       Nodes  Cores  Allocated  Idle  Other",
        "batch               3    192          0   128     64",
        "all                 3    192          0   128     64",
        "",
        "Out of service  n2: drained (fan)",
        "                n3: unresponsive (not responding)",
        "Not as planned  n1: /etc/slurm/slurm.conf",
        "Unreachable     n3",
    ]
    assert set(status["problems"]) == {"down", "drained", "drift", "unreachable"}


def test_a_sleeping_node_is_no_problem_and_an_invalid_one_is_down():
    asleep = node("powered_down", started=None) | {"state": "IDLE+CLOUD+POWERED_DOWN"}
    assert make_status("ctl", {"ctl": answered()}, {"n1": asleep}, {})["problems"] == {}
    invalid = node("drained", "Low RealMemory") | {"state": "IDLE+DRAIN+INVALID_REG"}
    assert make_status("ctl", {"ctl": answered()}, {"n1": invalid}, {})["problems"] == {"down": "1 node down"}


def test_a_controller_that_cannot_be_asked_gives_no_figures():
    status = make_status("ctl", {"ctl": Outcome(FAILED, "no sudo")}, None, {}, "The controller is needed")
    assert status["partitions"] is None
    assert set(status["problems"]) == {"controller", "drift", "unreachable"}
    assert screen(status)[0] == "Controller      ctl: could not be asked"
    assert screen(status)[2:] == [
        "Not as planned  unknown: The controller is needed",
        "Unreachable     none",
        "Survey failed   ctl: no sudo",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_10000_nodes_fit_one_screen_and_the_json_loses_none(seed):
    rng, names = random.Random(seed), [f"r{n // 50}n{n % 50:02}" for n in range(10000)]
    outcomes = [Outcome(UNREACHABLE), *(Outcome(FAILED, f"a\nb{n}") for n in range(9))]
    surveys = {name: rng.choice(outcomes + [answered(f"24.11.{rng.randrange(9)}")] * 30) for name in names}
    partitions = [f"p{n}" * rng.randrange(1, 20) for n in range(60)]
    nodes = {
        name: node(rng.choice(list(SLURM_STATES)), "\x1b[2J" * rng.randrange(99), rng.sample(partitions, 2))
        for name in names
    }
    drift = {name: f"/etc/{rng.randrange(20)}" for name in rng.sample(names, 3000)}
    status = make_status("ctl", surveys | {"ctl": answered()}, nodes, drift)
    lines = screen(status)
    assert len(lines) <= 37
    assert all(len(line) <= WIDTH and line.isprintable() for line in lines)
    stored = json.loads(json.dumps(status))
    assert {name for entry in stored["drift"] for name in expand(entry["hosts"])} == set(drift)
    assert sum(entry["count"] for entry in stored["out_of_service"]) == sum(
        found["state"] != "IDLE" for found in nodes.values()
    )


def test_what_makes_it_fail():
    assert not read_status_options({}).fail_on
    assert read_status_options({"Fail": "yes"}).fail_on == {"controller", "down", "drift", "unreachable"}
    assert read_status_options({"fail": ["Drained", "down"]}).fail_on == {"drained", "down"}
    assert read_status_options({"fail": "drift"}).fail_on == {"drift"}
    with pytest.raises(BadInput, match=r"slurm_status.fail is \['dwn'\]; make it true, false or a list"):
        read_status_options({"fail": ["dwn"]})
