from dataclasses import replace

import pytest

from plugins.plugin_utils._firewall.plan import CLOSE, OPEN, describe_firewalls, plan_firewalls
from plugins.plugin_utils._firewall.ports import peers, ports_of
from plugins.plugin_utils._refusal import Refusal
from plugins.plugin_utils._surveys import Surveys

from .world import cluster_of, conf_of, controller, established, settings_of, survey

SRUN = "61000-65000"


def firewall(runtime=(), permanent=None, ours=(), **more):
    zones = {name: {"runtime": [], "permanent": []} for name in ("public", "trusted", "work")}
    zones["work"] = {"runtime": list(runtime), "permanent": list(runtime if permanent is None else permanent)}
    opened = {"work": list(ours)} if ours else {}
    return {"zones": zones, "arrivals": {"work": False}, "opened": opened, "in_use": []} | more


def plan(settings=None, **found):
    settings = settings or settings_of()
    surveys = {host: survey(host, firewall=found.get(host)) for host in settings.hosts}
    surveys["ctl"] = controller(firewall=found.get("ctl"))
    cluster = cluster_of(settings, **surveys)
    return plan_firewalls(settings, Surveys(surveys, "ctl"), cluster.sources["slurm.conf"], surveys), cluster.warnings


def words(settings=None, **found):
    return describe_firewalls(plan(settings, **found)[0])


def test_each_host_gets_the_ports_of_its_roles():
    settings = settings_of(groups={"slurm_login": ["login"], "slurm_metrics": ["watch"]})
    assert words(settings, **dict.fromkeys(settings.hosts, firewall())) == [
        "ctl: open TCP 6817 in the zone work",
        f"login: open TCP {SRUN} in the zone work",
        f"n[1-2]: open TCP 6818, {SRUN} in the zone work",
    ]


def test_ports_in_the_variables_are_honoured():
    config = {"SlurmctldPort": "7000-7003", "SlurmdPort": 7010, "SrunPortRange": "50000-50999"}
    settings = settings_of({"n2": {"slurm_node": {"Port": 7020}}}, slurm_config=config)
    assert words(settings, ctl=firewall(), n1=firewall(), n2=firewall()) == [
        "ctl: open TCP 7000-7003, 50000-50999 in the zone work",
        "n1: open TCP 7010, 50000-50999 in the zone work",
        "n2: open TCP 7020, 50000-50999 in the zone work",
    ]


@pytest.mark.parametrize(
    "found", [None, firewall(["1024-65535"]), firewall(["6818", SRUN], ours=[SRUN]), firewall(arrivals={"work": True})]
)
def test_nothing_to_do(found):
    assert not words(n1=found)


def test_only_what_the_permanent_config_lacked_is_ours():
    call = plan(n1=firewall([], ["6818", "61000-61999"]))[0][OPEN]["n1"]
    assert call["changes"] == {"work": {"runtime": ["6818", SRUN], "permanent": ["62000-65000"]}}
    assert call["opened"] == {"work": ["62000-65000"]}


def test_only_ours_are_closed_and_not_while_in_use():
    found = firewall(["22", "6818", "50000-50009", SRUN], ours=["50000-50009", SRUN], in_use=["50004", "61000"])
    call = plan(n1=found)[0][CLOSE]["n1"]
    assert call["changes"]["work"]["permanent"] == ["50000-50003", "50005-50009"]
    assert call["opened"] == {"work": ["50004", SRUN]}


def test_ports_move_with_the_zone():
    found = firewall(["6818", SRUN], ours=["6818", SRUN], in_use=["6818"])
    assert words(settings_of({"n1": {"slurm_firewall": "public"}}), n1=found) == [
        f"n1: open TCP 6818, {SRUN} in the zone public",
        f"n1: close TCP 6818, {SRUN} in the zone work",
    ]


@pytest.mark.parametrize("arrivals", [{}, {"public": False, "trusted": True}, {"public": False, "work": False}])
def test_zone_is_never_guessed(arrivals):
    calls, warnings = plan(n1=firewall(["6818"], ours=["6818"], arrivals=arrivals))
    assert not describe_firewalls(calls)
    assert "Name the zone in slurm_firewall" in warnings[0]


def test_warnings_of_what_stays_blocked():
    assert "MPI libraries use their own" in plan(n1=firewall())[1][0]
    assert not plan(n1=firewall(arrivals={"trusted": True}))[1]
    assert "will block srun" in plan(settings_of(slurm_config={"SrunPortRange": None}), n1=firewall())[1][0]
    assert "did not answer" in plan(n1={"unreadable": "no bus"})[1][0]


@pytest.mark.parametrize("off", [False, "no", "False"])
def test_switched_off(off):
    settings = settings_of(slurm_firewall=off)
    assert plan(settings, n1=firewall(["1"], ours=["1"])) == ({OPEN: {}, CLOSE: {}}, [])
    assert not peers(settings)
    assert not [line for line in conf_of(slurm_firewall=off) if "SrunPortRange" in line]


def test_srun_range_comes_with_the_first_firewall_and_stays():
    assert "SrunPortRange=" + SRUN not in conf_of()
    first = established(n1=survey("n1", firewall=firewall()))
    assert "SrunPortRange=" + SRUN in cluster_of(ctl=first, n1=None).sources["slurm.conf"]


@pytest.mark.parametrize("arrivals", [{"public": False}, {"trusted": True}])
def test_needed_ports_stay_open_where_they_were_unless_a_zone_is_named(arrivals):
    assert not plan(n1=firewall(["6818", SRUN], ours=["6818", SRUN], arrivals=arrivals))[0][CLOSE]


@pytest.mark.parametrize(
    ("value", "message"), [("inner", "has only public, trusted, work"), ("a b", "true, false, or the name")]
)
def test_bad_zone_is_refused(value, message):
    with pytest.raises(Refusal, match=message):
        plan(settings_of(slurm_firewall=value), n1=firewall())


def test_peers_are_few_and_named_as_slurm_names_them():
    groups = {"slurm_compute": [f"n{number}" for number in range(1, 10)], "slurm_login": ["login"]}
    settings = settings_of({"ctl": {"slurm_address": "ctl-ib"}, "n2": {"slurm_node": {"NodeAddr": "x"}}}, groups)
    assert [peer["name"] for peer in peers(settings)] == ["ctl-ib", "n1", "x", "n9"]
    assert not peers(settings_of(groups={"slurm_compute": ["ctl"]}))


@pytest.mark.parametrize(
    ("role", "variables", "ports"),
    [
        ("database", {}, {6819}),
        ("database", {"slurmdbd_config": {"DbdPort": 7819}}, {7819}),
        ("rest", {}, set()),
        ("rest", {"slurm_rest": {"listen": ["[::1]:7000", "localhost:7001", "0.0.0.0:7002"]}}, {7002}),
        ("served", {}, {6818}),
        ("sackd", {}, set()),
    ],
)
def test_ports_of_the_control_plane(role, variables, ports):
    settings = settings_of(groups={"slurm_database": ["db"], "slurm_rest": ["db"]}, **variables)
    assert ports_of(settings, replace(settings.hosts["db"], roles=frozenset({role})), {}, {}) == ports
