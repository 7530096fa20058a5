import pytest

from plugins.module_utils._layout import SLURM_CONF, digest
from plugins.module_utils._upgrade.nodes import REASON
from plugins.module_utils._upgrade.timeouts import raised
from plugins.plugin_utils._refusal import BadInput, Consent, Refusal, Verdict
from plugins.plugin_utils._surveys import Surveys
from plugins.plugin_utils._upgrade import checks, releases
from plugins.plugin_utils._upgrade.course import make_course
from plugins.plugin_utils._upgrade.journal import Journal, left_behind
from plugins.plugin_utils._upgrade.options import read_options
from plugins.plugin_utils._upgrade.scope import make_scope
from tests.unit.plugin_utils.world import controller, settings_of, survey

CONF = "ClusterName=a\nSlurmctldHost=ctl\n"
IDLE = {"state": "IDLE", "started": 1, "reason": ""}
OPEN = Journal("26.05", "24.11.5-4", "26.05.1-1", primary="ctl", is_open=True)


def surveys_of(settings, nodes=None, journal=None, **own):
    running = {name: {"active": True} for name in ("slurmctld", "slurmd", "slurmdbd")}
    found = {host: survey(host, member=True, services=running) for host in settings.hosts}
    found["ctl"] = controller(conf=CONF, services=running)
    live = {host.name: IDLE for host in settings.having("compute")} | (nodes or {})
    found["ctl"]["controller"].update(nodes=live, upgrade=journal.stored() if journal else {})
    return Surveys({host: one | {"arch": "x86_64"} | own.get(host, {}) for host, one in found.items()}, "ctl")


def scope_of(version="26.05", silent=(), groups=None, **facts):
    settings = settings_of(groups=groups, slurm_version=version)
    return make_scope(settings, surveys_of(settings, **facts), read_options({}), dict.fromkeys(silent, "no route"))


def stages_of(groups, **facts):
    settings = settings_of(groups=groups, slurm_version="26.05")
    course = make_course(settings, scope_of(groups=groups, **facts), OPEN, list(settings.hosts), set(settings.hosts))
    return {stage: hosts for stage, hosts in course.stages.items() if hosts}


@pytest.mark.parametrize(
    ("release", "sources"),
    [
        ("23.11", "22.05 23.02"),
        ("24.05", "23.02 23.11"),
        ("24.11", "23.02 23.11 24.05"),
        ("26.05", "24.11 25.05 25.11"),
    ],
)
def test_the_windows_are_those_of_slurms_upgrade_guide(release, sources):
    assert releases.sources_of(release) == sources.split()


def test_a_jump_names_the_fewest_stops():
    assert "Go through 23.02 or 23.11 first" in releases.objection("22.05", "24.11")
    assert "Go through 23.11, then 24.11 or 25.05 first" in releases.objection("22.05", "26.05")
    assert "no way back" in releases.objection("25.05", "24.11")
    assert releases.objection("24.11", "24.11") is releases.objection("24.11", "26.05") is None
    assert [releases.release_of_protocol(number) for number in (38, 42, 45)] == ["22.05", "24.11", "26.05"]


def test_options_as_people_type_them():
    options = read_options({"Batch": "20 %", "first_batch": "2", "PAUSE": "yes", "packages": "pyxis"})
    assert (options.batch_sizes(101), options.pause, options.packages) == ([2, 21], True, ["pyxis"])
    assert read_options(None).batch_sizes(8) == [1, 5]


@pytest.mark.parametrize(
    "bad", [{"batch": 0}, {"batch": "101%"}, {"pause": "later"}, {"slurmd_timeout": 70000}, {"packages": ["-y"]}]
)
def test_a_bad_option_is_named(bad):
    with pytest.raises(BadInput, match=f"slurm_upgrade.{next(iter(bad))}"):
        read_options(bad)


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"version": None}, "slurm_version is not set"),
        ({"version": "25.10"}, "no release 25.10"),
        ({"n2": {"version": "23.11.1-1"}}, "n2: it has Slurm 23.11.1-1"),
        ({"silent": ["n2"]}, "n2: no route"),
        ({"silent": ["n2"], "groups": {"slurm_login": ["n2"]}, "nodes": {"n2": IDLE | {"state": "DOWN"}}}, "n2: no"),
        (
            {"n1": {"files": {SLURM_CONF: {"digest": "edited"}}}},
            "n1: /etc/slurm/slurm.conf is not as site.yml wrote it",
        ),
        ({"version": "24.11", "journal": OPEN, "n1": {"version": "26.05.1-1"}}, "n1: .* no way back"),
    ],
)
def test_refusals_before_anything_is_fetched(facts, words):
    with pytest.raises(Refusal, match=words):
        scope_of(**facts)


@pytest.mark.parametrize("state", ["DOWN+DRAIN", "IDLE+NOT_RESPONDING", "IDLE+CLOUD+POWERED_DOWN"])
def test_a_node_that_slurm_has_down_may_be_missing(state):
    scope = scope_of(silent=["n2"], nodes={"n2": IDLE | {"state": state}})
    assert (scope.hosts, scope.absent) == (["ctl", "n1"], ["n2"])


def test_with_the_controllers_stopped_a_dead_node_does_not_block_the_rest():
    settings = settings_of(slurm_version="26.05")
    surveys = surveys_of(settings, journal=OPEN)
    surveys.controller["controller"]["nodes"] = None
    assert make_scope(settings, surveys, read_options({}), {"n2": "no route"}).down == {"n2"}


def test_an_edit_made_half_way_needs_consent_and_the_raised_time_outs_do_not():
    def resumed(text, **variables):
        settings = settings_of(slurm_version="26.05", **variables)
        surveys = surveys_of(settings, journal=OPEN)
        surveys.controller["manifest"]["files"][SLURM_CONF] = digest(CONF.encode())
        surveys.controller["files"][SLURM_CONF] = {"digest": digest(text.encode())}
        surveys.controller["memory"]["texts"]["slurm.conf"] = text
        return make_scope(settings, surveys, read_options({}), {})

    own = raised(CONF, {"SlurmdTimeout": 65533})
    assert resumed(own).journal.is_open
    with pytest.raises(Refusal, match=r"(?s)ctl: /etc/slurm/slurm.conf has been edited.*unrehearsed:ctl"):
        resumed(own + "SelectType=select/linear\n")
    assert resumed(own + "SelectType=select/linear\n", slurm_allow=["unrehearsed:ctl"]).journal.is_open


def test_a_node_that_the_upgrade_broke_is_not_taken_for_down_and_comes_first():
    broken = {"n2": {"state": "IDLE+DRAIN+NOT_RESPONDING", "started": None, "reason": REASON}}
    assert not scope_of(nodes=broken, journal=OPEN).down
    assert stages_of({}, nodes=broken, journal=OPEN)["nodes"] == ["n2", "n1"]


def test_a_database_host_of_its_own_is_converted_while_slurmctld_runs():
    stages = stages_of({"slurm_database": ["n1"], "slurm_login": ["login"]})
    assert list(stages)[:4] == ["begin", "database", "convert", "halt_primary"]
    assert (stages["start_core"], stages["nodes"], stages["others"]) == (["n1", "ctl"], ["n2"], ["login"])


def test_a_database_on_a_controller_waits_until_all_controllers_have_stopped():
    stages = stages_of({"slurm_controller": ["ctl", "ctl2"], "slurm_database": ["ctl2"]})
    assert list(stages)[1:6] == ["halt_standbys", "halt_primary", "controllers", "convert_late", "start_primary"]


def test_a_step_from_before_an_earlier_upgrade_stops_it_unless_its_loss_is_accepted():
    fetched = {"n1": {"steps": {"7": 41, "8": 42}}, "n2": {"steps": {"7": 41}}}
    refusing, accepting = Verdict(), Verdict(Consent.of(["job_loss:7"]))
    for verdict in (refusing, accepting):
        checks.check_steps(fetched, "26.05", verdict)
    assert refusing.errors[0].splitlines()[1:] == ["  7 on n[1-2] began under Slurm 24.05"]
    assert not accepting.errors


def test_only_a_required_spank_plugin_for_the_old_release_stops_it():
    plugins = [{"name": name, "path": name + ".so", "required": name != "b"} for name in "abc"]
    verdict, fetched = Verdict(), {"n1": {"spank": {"a.so": "24.11", "b.so": "24.11", "c.so": "26.05"}}}
    checks.check_spank(settings_of(slurm_spank_plugins=plugins), fetched, "26.05", verdict)
    assert [[line.split()[4] for line in found] for found in (verdict.errors, verdict.warnings)] == [["a.so"], ["b.so"]]


def test_hosts_of_one_kind_must_get_the_same_packages():
    verdict = Verdict()
    checks.check_versions(surveys_of(settings_of()), {"n1": {"version": "1"}, "n2": {"version": "2"}}, verdict)
    assert "n1 1; n2 2" in verdict.errors[0]


def test_site_catches_up_only_the_nodes_that_the_last_upgrade_skipped():
    journal = Journal(new="24.11.5-4", versions={"debian13/x86_64": "24.11.5-4"}, skipped=["n1", "gone"])
    old = {"version": "24.11.5-3"}
    assert left_behind(surveys_of(settings_of(), journal=journal, n1=old, n2=old)) == {"n1"}
    assert not left_behind(surveys_of(settings_of(), journal=journal, n1={"version": "24.11.5-5"}))
    assert not left_behind(surveys_of(settings_of(), journal=journal, n1=old, ctl={"version": "25.05.1-1"}))
