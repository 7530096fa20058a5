from dataclasses import replace
from pathlib import Path

import pytest

from plugins.plugin_utils._backup.options import read_restore
from plugins.plugin_utils._refusal import Refusal, Verdict
from plugins.plugin_utils._restore.planning import Request, check_fit, plan_restore
from plugins.plugin_utils._surveys import Surveys
from tests.unit.plugin_utils.recovery.test_archive import CONTENTS
from tests.unit.plugin_utils.world import controller, settings_of, survey

BACKUP = replace(CONTENTS, parts={"state.tar.gz": {"sha256": "ab" * 32}})
CONSENT = "overwrite:state=" + BACKUP.identity


def planned(backup=BACKUP, lead=None, node=None, note=None, restored=None, running=(), **variables):
    settings, lead = settings_of(**variables), lead or controller()
    lead["controller"]["unfinished"] = note
    surveys = Surveys({"ctl": lead, "n1": node or survey("n1", key="the package's")}, "ctl")
    request = Request(Path("a.tar"), backup, read_restore(None), "/var/spool/slurmctld", {"state": "ctl"})
    looks = {"ctl": {"restored": {"state": restored}}, "n1": {"present": running, "running": running, "launched": []}}
    verdict = Verdict(settings.consent)
    check_fit(request, settings, surveys, "lab", verdict)
    plan = plan_restore(request, settings, surveys, looks, verdict)
    verdict.raise_if_refused()
    return plan


@pytest.mark.parametrize(
    ("situation", "message"),
    [
        ({"backup": replace(BACKUP, cluster="other")}, "is of the cluster other"),
        ({"backup": replace(BACKUP, slurm="26.05.5-1")}, "whose state Slurm 24.11 cannot read"),
        ({"backup": replace(BACKUP, slurm="22.05.8-4")}, "too old for Slurm 24.11"),
        ({"lead": controller(conf="x")}, CONSENT),
        ({"lead": controller(conf="x"), "slurm_allow": ["overwrite:state=1-other"]}, CONSENT),
        ({"running": [1, 77]}, "kill them: 77 on n1"),
        ({"note": {"archive": "x", "parts": {"database": False}}}, "database is half done"),
    ],
)
def test_refusals(situation, message):
    with pytest.raises(Refusal, match=message):
        planned(**situation)


def test_consent():
    assert planned(lead=controller(conf="x"), slurm_allow=[CONSENT]).overwritten == ["state"]
    assert planned(running=[77], slurm_allow=["job_loss:n1"]).placings


def test_only_what_no_survivor_has_comes_from_the_archive():
    alone, survived = (planned(node=node).placings["state"] for node in (None, survey("n1", member=True, key="newer")))
    assert ("munge_key" in alone["keys"], alone["with_config"]) == (True, True)
    assert ("munge_key" in survived["keys"], survived["with_config"]) == (False, False)


def test_second_run_finishes_the_first_and_does_not_turn_the_queue_back():
    half = {"archive": BACKUP.identity, "parts": {"state": False}}
    assert planned(lead=controller(conf="x"), note=half).placings
    assert not planned(lead=controller(conf="x"), restored=BACKUP.identity).placings
    again = {"restored": BACKUP.identity}
    assert not planned(lead=controller(conf="x"), slurm_allow=[CONSENT], **again).placings
    assert planned(lead=controller(conf="x"), slurm_allow=[CONSENT + "-again"], **again).placings
