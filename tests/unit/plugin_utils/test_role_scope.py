"""Which role each part of a plan belongs to."""

import pytest

from plugins.module_utils._layout import RECORD
from plugins.plugin_utils._plan import Plan
from plugins.plugin_utils._refusal import Refusal
from plugins.plugin_utils._roles import scope
from plugins.plugin_utils._run import Run
from plugins.plugin_utils._surveys import Surveys
from plugins.plugin_utils._work import STAGES, empty_work
from tests.unit.plugin_utils.world import controller, settings_of, survey

DECLARED = {
    "config": {"hosts": ["all"], "packages": ["client"], "files": [{"path": "/conf"}]},
    "controller": {"hosts": ["controller"], "packages": ["slurmctld"], "files": [{"path": "/count", "quiet": True}]},
    "compute": {"hosts": ["compute"], "packages": ["slurmd"], "services": [{"name": "slurmd", "stage": "nodes"}]},
    "scripts": {"hosts": ["compute"], "files": [{"path": "/prolog"}], "places": [{"path": "/folder"}]},
}


def named(folder, calls):
    """The roles that a play with none of them is told to add. n1 runs Slurm, and n2 has no package."""
    run = Run(folder)
    run.put("listed_roles", frozenset())
    run.put("settings", settings_of())
    surveys = {"ctl": controller(), "n1": survey("n1", member=True), "n2": survey("n2", packages=[])}
    run.put("surveys", Surveys(surveys, "ctl"))
    for role, declaration in DECLARED.items():
        scope.attribute(run, "hpcops.slurm." + role, declaration)
    stages = (*STAGES, "install", "plugin", "firewall.open", "firewall.close")
    try:
        scope.check_listed(run, Plan(calls={stage: {} for stage in stages} | calls))
    except Refusal as refusal:
        return [line.split(",")[0].rpartition(".")[2] for line in str(refusal).splitlines()[1:-1]]
    return []


@pytest.mark.parametrize(
    ("host", "work", "roles"),
    [
        ("n1", {"files": [{"path": "/conf"}], "services": [{"name": "slurmd"}]}, ["config"]),
        ("n2", {"services": [{"name": "slurmd"}]}, ["compute"]),
        ("n1", {"retire": ["slurmd"]}, ["compute"]),
        ("n1", {"places": [{"path": "/folder"}]}, ["scripts"]),
        ("n1", {"remove": ["/prolog", "/forgotten"]}, ["config", "scripts"]),
        ("ctl", {"files": [{"path": RECORD}, {"path": "/count"}]}, []),
    ],
    ids=["restart", "start", "stop", "folder", "removals", "bookkeeping"],
)
def test_work_on_a_host(tmp_path, host, work, roles):
    assert named(tmp_path, {"nodes": {host: empty_work() | work}}) == roles


@pytest.mark.parametrize(
    ("stage", "roles"), [("install", ["compute", "config"]), ("plugin", ["spank"]), ("firewall.close", ["config"])]
)
def test_other_stages(tmp_path, stage, roles):
    assert named(tmp_path, {stage: {"n2": {}}}) == roles
