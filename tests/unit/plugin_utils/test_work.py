from plugins.plugin_utils._declarations import Declarations, File, Service
from plugins.plugin_utils._work import Work, compare, staged
from tests.unit.plugin_utils.world import survey

CONF = File("/conf", ["all"], "text", notify={"slurmd": ["reload"]}, on_drift={"slurmd": ["restart"]})
KEY = File("/key", ["all"], secret="key", notify={"munge": ["restart"]})
SERVICES = [Service("munge", ["all"], "files"), Service("slurmd", ["all"], "nodes")]
DIGESTS = {"/conf": "new", "/key": "key"}


def node(conf="new", pending=None, others=(), **key):
    access = {"owner": "root", "mode": "0644", "modified": 0}
    files = {"/conf": access | {"digest": conf}, "/key": access | {"digest": "key"} | key}
    manifest = {"files": DIGESTS | dict.fromkeys(others), "services": ["munge", "slurmd"], "pending": pending or {}}
    return survey("n1", member=True, files=files, manifest=manifest)


def work_for(found):
    return compare(found, Declarations(files=[CONF, KEY], services=SERVICES), DIGESTS, {"/conf": "old", "/key": "key"})


def test_host_as_declared_has_no_work():
    assert not work_for(node())


def test_host_that_missed_changes_restarts_where_others_reload():
    assert work_for(node("old")).actions == {"slurmd": {"reload"}}
    assert "restart" in work_for(node("older")).actions["slurmd"]


def test_wrong_mode_needs_neither_the_secret_nor_a_restart():
    work = work_for(node(mode="0666"))
    assert ([place.path for place in work.places], work.writes, work.actions) == (["/key"], [], {})


def test_key_replaced_under_its_daemon_restarts_it():
    assert work_for(node(modified=500)).actions == {"munge": {"restart"}}


def test_owed_restart_and_unwanted_file_are_found():
    work = work_for(node(pending={"slurmd": ["restart"]}, others=["/gone"]))
    assert (work.actions, work.removals) == ({"slurmd": {"restart"}}, ["/gone"])


def test_running_node_gets_files_early_and_a_new_one_gets_one_call():
    running, new = node("old"), survey("n1")
    assert list(staged(work_for(running), running, SERVICES)) == ["files", "nodes"]
    calls = staged(work_for(new), new, SERVICES)
    assert list(calls) == ["nodes"]
    assert [service["name"] for service in calls["nodes"]["services"]] == ["munge", "slurmd"]


def test_lead_that_runs_slurmdbd_records_its_config_only_in_its_own_stage():
    applied = File("/applied", ["all"], "text", awaits_controller=True)
    services = [Service("slurmdbd", ["all"], "database"), Service("slurmctld", ["all"], "controller")]
    both = Work([CONF, applied], actions={"slurmdbd": {"restart"}, "slurmctld": {"restart"}})
    written = {
        stage: [file["path"] for file in call["files"]] for stage, call in staged(both, node(), services).items()
    }
    assert written == {"database": ["/conf"], "controller": ["/applied"]}
    assert list(staged(Work([CONF, applied], actions={"slurmctld": {"reload"}}), node(), services)) == ["controller"]


def test_served_node_records_a_restart_before_the_controller_takes_the_change():
    calls = staged(Work(actions={"slurmd": {"restart"}}, owes=True), node(), SERVICES)
    assert (calls["files"]["owed"], calls["files"]["services"]) == ({"slurmd": ["restart"]}, [])
