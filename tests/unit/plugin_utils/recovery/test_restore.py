from dataclasses import replace
from pathlib import Path

import pytest

from plugins.plugin_utils._backup.options import read_backup, read_restore
from plugins.plugin_utils._planning import begin
from plugins.plugin_utils._progress import Progress
from plugins.plugin_utils._refusal import Refusal, Verdict
from plugins.plugin_utils._restore import stages, steps
from plugins.plugin_utils._restore.planning import Request, check_fit, plan_restore
from plugins.plugin_utils._run import DONE, Outcome, Run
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


class LiveRestore:
    """A run that has planned to replace a live cluster's state, and has taken the lock."""

    def __init__(self, folder):
        self.run = Run(str(folder))
        begin(self.run, settings_of(groups={"slurm_compute": ["n1"]}, slurm_allow=[CONSENT]), 1, False)
        for host, found in (("ctl", controller(conf="x")), ("n1", survey("n1", member=True))):
            self.run.note("survey", host, Outcome(DONE, "", [{"survey": found}]))
        self.run.put("backup-options", read_backup({"folder": str(folder)}))
        self.run.put("lock", {"serials": {"ctl": 0}})
        self.run.put("restore", Request(Path("a"), BACKUP, read_restore(None), "/state", {"state": "ctl"}))
        lead = {"restored": {"state": None}, "partitions": ["batch"], "started": [[1, "n1"], [2, "n1"]]}
        self.passes("look", ctl=lead, n1={"present": [1, 2], "running": [1, 2], "launched": []})
        steps.plan(self.run, None, None)
        self.passes("lock", ctl={})

    def hosts(self, stage):
        return stages.hosts(Progress(self.run), stage)

    def passes(self, stage, **results):
        assert self.hosts(stage) == list(results)
        for host, result in results.items():
            self.run.note("restore." + stage, host, Outcome(DONE, "", [result]))


def test_job_that_starts_after_the_plan_stops_the_restore_before_any_daemon(tmp_path):
    live = LiveRestore(tmp_path)
    assert stages.calls(Progress(live.run), "hold", "ctl")[0].arguments["hold"]["partitions"] == ["batch"]
    live.passes("hold", ctl={"started": [[1, "n1"], [77, "n1"]]})
    steps.plan_again(live.run, None, None)
    assert [live.hosts(stage) for stage in ("send", "stop", "place", "unlock")] == [[], [], [], ["ctl"]]
    with pytest.raises(Refusal, match=r"(?s)^Nothing was changed.*77 on n1.*job_loss:77"):
        steps.hand_over(live.run, None, None)


def test_jobs_that_end_while_the_archive_is_sent_are_held(tmp_path):
    live = LiveRestore(tmp_path)
    live.passes("hold", ctl={})
    assert not steps.plan_again(live.run, None, None)
    live.passes("send", ctl={})
    live.passes("stop", ctl={"stopped": ["slurmctld"]})
    live.passes("look_again", n1={"present": [1], "running": [1], "launched": [3]})
    assert "so they are held: 2, 3." in steps.plan_again(live.run, None, None)[0]
    assert live.hosts("place") == ["ctl"]
    assert stages.calls(Progress(live.run), "place", "ctl")[0].arguments["arguments"]["note"]["hold"] == [2, 3]


def during_an_upgrade(targets, is_unconverted=True):
    settings = settings_of(groups={"slurm_database": ["db"]})
    surveys, verdict = Surveys({"ctl": controller(conf="x"), "db": survey("db", member=True)}, "ctl"), Verdict()
    backup = replace(BACKUP, parts=BACKUP.parts | {"database.sql.gz": {}})
    request = Request(Path("a.tar"), backup, read_restore(None), "/state", targets, "the upgrade's command")
    look = {"restored": {"state": None, "database": None}, "is_unconverted": is_unconverted}
    check_fit(request, settings, surveys, "lab", verdict)
    plan = plan_restore(request, settings, surveys, {"ctl": look, "db": look}, verdict)
    verdict.raise_if_refused()
    return request, plan


def test_during_an_upgrade_only_an_unconverted_database_is_restored():
    with pytest.raises(Refusal, match=r"set slurm_restore\.only to database"):
        during_an_upgrade({"state": "ctl", "database": "db"})
    with pytest.raises(Refusal, match="no conversion under way"):
        during_an_upgrade({"database": "db"}, is_unconverted=False)


def test_restore_of_the_database_leaves_the_upgrade_its_note_and_the_rest(tmp_path):
    live = LiveRestore(tmp_path)
    for name, value in zip(("restore", "restore-plan"), during_an_upgrade({"database": "db"}), strict=True):
        live.run.put(name, value)
    live.passes("send", db={})
    live.passes("stop", ctl={"stopped": []}, db={"stopped": []})
    live.passes("place", db={})
    stop, end = (stages.calls(Progress(live.run), stage, "ctl")[0].arguments["arguments"] for stage in ("stop", "end"))
    assert (stop, end["is_whole"]) == ({"services": [], "note": None}, False)
    with pytest.raises(Refusal, match="To load and convert it: the upgrade's command"):
        steps.hand_over(live.run, None, None)
