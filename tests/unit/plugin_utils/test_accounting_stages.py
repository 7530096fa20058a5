import os

import pytest

from plugins.module_utils._accounting import steps
from plugins.module_utils._layout import SLURMDBD_CONF
from plugins.plugin_utils import _planning
from plugins.plugin_utils._accounting.review import ADD, FINISH, SURVEY, last_words, review
from plugins.plugin_utils._calls import calls_for
from plugins.plugin_utils._plan import Plan
from plugins.plugin_utils._progress import Progress
from plugins.plugin_utils._refusal import Refusal
from plugins.plugin_utils._run import DONE, FAILED, Outcome, Run
from tests.unit.plugin_utils.world import PLUGINS, controller, established, settings_of, survey

GROUPS = {"slurm_database": ["db"]}
QUICK = [{"name": "DEFAULT", "AllowQos": ["normal", "Short"]}, {"name": "quick"}]
UNCHANGED = {"changes": [], "removals": [], "adds": False, "finishes": False, "tightens": False}


def database():
    found = survey("db", plugins=[*PLUGINS, "accounting_storage_mysql"], database={"password": None, "memory": 8192})
    found["manifest"]["files"][SLURMDBD_CONF] = "conf"
    return found | {"files": found["files"] | {SLURMDBD_CONF: {"digest": "conf"}}}


def planned(folder, lead=None, found=None, **variables):
    """With no `found`, the survey is the real one, of a database that is yet to be made."""
    run, settings = Run(str(folder)), settings_of(groups=GROUPS, **variables)
    _planning.begin(run, settings, os.getpid(), check_mode=False)
    for host in settings.hosts:
        answer = {"ctl": lead or controller(), "db": database()}.get(host) or survey(host)
        run.note("survey", host, Outcome(DONE, "", [{"survey": answer}]))
    for host in Progress(run).hosts(SURVEY):
        (call,) = calls_for(run, SURVEY, host, diff_mode=False)
        result = found or steps.survey(steps.Request(**call.arguments["request"]), check_mode=False)
        run.note(SURVEY, host, Outcome(DONE, "", [result]))
    _planning.model(run)
    summary = review(run)
    run.put("plan", Plan(calls={"rehearse": {}, "controller": {"ctl": {}}}, healthy={"ctl"}))
    run.note("lock", "ctl", Outcome(DONE))
    return run, "\n".join(summary)


def with_accounting():
    return established(settings_of(groups=GROUPS), db=database())


def test_a_qos_arrives_with_its_partition_and_its_tres(tmp_path):
    accounting = {"qos": [{"name": "short", "GrpTRES": "license/x=1"}]}
    config = {"AccountingStorageTRES": "license/x", "Licenses": "x"}
    run, summary = planned(tmp_path, slurm_partitions=QUICK, slurm_accounting=accounting, slurm_config=config)
    assert "Accounts:\n  add QOS short: GrpTRES=license/x=1" in summary
    assert (Progress(run).hosts(ADD), Progress(run).hosts(FINISH)) == (["db"], ["ctl"])


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"slurm_partitions": QUICK}, "The partition quick names the QOS short"),
        ({"slurm_accounting": {"qos": [{"name": "a", "GrpTRES": "license/x=1"}]}}, "AccountingStorageTRES"),
        ({"slurm_accounting": {"users": [{"name": "u", "accounts": "a"}]}}, "slurm_accounting.users[0].accounts[0]"),
    ],
)
def test_refusals(tmp_path, variables, words):
    with pytest.raises(Refusal) as refusal:
        planned(tmp_path, **variables)
    assert words in str(refusal.value)


def including(text):
    return {"slurm_config": {"Include": "site.conf"}, "slurm_files": {"site.conf": text}}


def test_a_partition_in_an_included_file_needs_its_qos_too(tmp_path):
    with pytest.raises(Refusal, match="The partition quick names the QOS short"):
        planned(tmp_path, **including([{"PartitionName": "Quick", "Nodes": "ALL", "QOS": "short"}]))


def test_a_tres_counts_in_an_included_file(tmp_path):
    accounting = {"qos": [{"name": "short", "GrpTRES": "license/x=1"}]}
    keys = {"AccountingStorageTRES": "license/x", "Licenses": "x"}
    _, summary = planned(tmp_path, slurm_accounting=accounting, **including(keys))
    assert "add QOS short: GrpTRES=license/x=1" in summary


def test_no_call_is_made_when_nothing_depends_on_the_database(tmp_path):
    run, _ = planned(tmp_path)
    assert not run.hosts_of(SURVEY) and not Progress(run).hosts(ADD)


def test_stranding_needs_consent_for_that_user(tmp_path):
    found = UNCHANGED | {"finishes": True, "harms": [["alice", "job 7 would wait"]]}
    variables = {"slurm_accounting": {"qos": ["a"]}}
    with pytest.raises(Refusal, match="stranded_jobs:alice"):
        planned(tmp_path, with_accounting(), found, slurm_allow=["stranded_jobs:bob"], **variables)
    run, _ = planned(tmp_path, with_accounting(), found, slurm_allow=["stranded_jobs:alice"], **variables)
    assert calls_for(run, FINISH, "ctl", diff_mode=False)[0].arguments["request"]["allowed"] == ["alice"]


def test_enforcement_is_not_tightened_over_an_unseen_queue(tmp_path):
    with pytest.raises(Refusal, match="unseen_queue:ctl"):
        planned(tmp_path, with_accounting(), UNCHANGED, slurm_config={"AccountingStorageEnforce": "qos"})


def test_a_stopped_slurmdbd_holds_up_only_what_needs_it(tmp_path):
    found, accounting = {"unknown": "Connection refused"}, {"qos": ["short"]}
    run, _ = planned(tmp_path, with_accounting(), found, slurm_accounting=accounting)
    assert (Progress(run).hosts(ADD), Progress(run).hosts(FINISH)) == ([], ["ctl"])
    run, _ = planned(tmp_path, with_accounting(), found, slurm_accounting=accounting, slurm_partitions=QUICK)
    assert Progress(run).hosts(ADD) == ["db"]


def test_failed_additions_stop_the_controllers_change(tmp_path):
    run, _ = planned(tmp_path, with_accounting(), UNCHANGED | {"adds": True}, slurm_accounting={"qos": ["a"]})
    assert Progress(run).hosts(ADD) == Progress(run).hosts("controller") == ["ctl"]
    run.note(ADD, "ctl", Outcome(FAILED, "disk full"))
    assert Progress(run).hosts("controller") == []
    assert Progress(run).is_harmed and "disk full" in Progress(run).troubles["ctl"].message


def test_a_later_failure_says_what_was_added(tmp_path):
    run = Run(str(tmp_path))
    run.note(ADD, "db", Outcome(DONE, "", [{"made": ["add QOS a"]}]))
    assert last_words(run, has_failed=False) == []
    assert last_words(run, has_failed=True)[-1] == "  add QOS a"
    run.note(FINISH, "ctl", Outcome(FAILED, "disk full"))
    assert last_words(run, has_failed=False)[::2] == [
        "The config is in place, but slurm_accounting is not: disk full",
        "  add QOS a",
    ]


def test_nothing_is_pruned_that_no_plan_has_shown(tmp_path):
    accounting = {"Prune": True, "users": []}
    for found, prunes in (({"unknown": "slurmdbd is down"}, False), (UNCHANGED, True)):
        run, _ = planned(tmp_path, with_accounting(), found, slurm_accounting=accounting)
        (call,) = calls_for(run, FINISH, "ctl", diff_mode=False)
        assert ("Prune" in call.arguments["request"]["accounting"]) == prunes


def test_section_that_a_template_left_blank_is_refused():
    with pytest.raises(Refusal, match=r"slurm_accounting\.users.*\[\] for none"):
        settings_of(groups=GROUPS, slurm_accounting={"prune": True, "users": " "})
