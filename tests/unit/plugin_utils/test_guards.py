import pytest

from plugins.module_utils._layout import MUNGE_KEY
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import cluster_of, controller, established, settings_of, survey

LDAP = {"uid": 64030, "gid": 64030, "local": False}
NO_PROLOG = {"user": [], "group": [], "program": ["/prolog"], "library": []}


@pytest.mark.parametrize(
    ("variables", "surveys", "message"),
    [
        ({}, {"n1": survey("n1", clock_offset=(-400, -399))}, "n1: the clock is 399 s behind"),
        ({}, {"n1": survey("n1", account=LDAP), "n2": survey("n2", account=None)}, "would shadow it"),
        ({"slurm_user": {"uid": "7"}}, {}, "slurm_user.uid is 7"),
        ({}, {"n1": survey("n1", version="25.05.1-1")}, "newer than the controller's"),
        ({}, {"n1": survey("n1", plugins=[])}, "built without the plugin cgroup_v2"),
        ({}, {"ctl": controller(version=None, platform="el 8")}, "would get Slurm 20.11"),
        ({}, {"n1": None, "n2": None}, "Bring a compute node up"),
        ({}, {"n1": survey("n1", member=True, key="key")}, "holds no state"),
        ({"slurm_config": {"StateSaveLocation": "/var/spool/"}}, {}, "which others use too"),
        ({"slurm_config": {"SlurmdLogFile": "/a {\\b"}}, {}, "no spaces or wildcards"),
        ({"slurm_config": {"SlurmctldLogFile": "/dev/null"}}, {}, "for no log make it null"),
    ],
)
def test_refusals(variables, surveys, message):
    with pytest.raises(Refusal) as refusal:
        cluster_of(settings_of(**variables), **surveys)
    assert message in str(refusal.value)


def test_slow_connection_is_no_clock_skew():
    assert cluster_of(n1=survey("n1", clock_offset=(-500, 2))).release == "24.11"


def test_keys_that_packages_made_do_not_count():
    assert cluster_of(ctl=controller(key="a"), n1=survey("n1", key="a")).keys["munge_key"].digest is None


def test_members_outvote_a_controller_with_a_wrong_key():
    members = {name: survey(name, member=True, key="good") for name in ("n1", "n2")}
    altered = established()
    for host in (altered, *members.values()):
        host["manifest"]["files"][MUNGE_KEY] = "good"
    key = cluster_of(ctl=altered, **members).keys["munge_key"]
    assert (key.digest, key.host) == ("good", "n1")


def test_recorded_key_breaks_a_tie():
    node = survey("n1", member=True, key="good")
    altered = established()
    altered["manifest"]["files"][MUNGE_KEY] = node["manifest"]["files"][MUNGE_KEY] = "good"
    assert cluster_of(ctl=altered, n1=node, n2=None).keys["munge_key"].digest == "good"


def test_program_that_went_missing_later_only_warns():
    settings = settings_of(slurm_config={"Prolog": "/prolog"})
    node = survey("n1", member=True, key="key", lacking=NO_PROLOG)
    assert "/prolog" in cluster_of(settings, ctl=established(settings), n1=node).warnings[0]
    with pytest.raises(Refusal, match="names the program /prolog"):
        cluster_of(settings, ctl=established(), n1=node)


def test_installed_slurm_has_the_last_word_on_an_unknown_key():
    settings = settings_of(slurm_config={"BrandNewKey": 1})
    assert [doubt.daemon for doubt in cluster_of(settings).doubts] == ["slurmctld"]
    with pytest.raises(Refusal, match="BrandNewKey"):
        cluster_of(settings, ctl=controller(version=None))


def test_hosts_of_another_cluster_cannot_outvote_the_controller():
    strangers = {name: survey(name, member=True, key="other") for name in ("n1", "n2")}
    for stranger in strangers.values():
        stranger["manifest"] = {"files": {}, "services": [], "pending": {}}
    with pytest.raises(Refusal, match=r"replace_config:n\[1-2\]"):
        cluster_of(ctl=established(), **strangers)
    consent = settings_of(slurm_allow=["replace_config:n[1-2]"])
    assert cluster_of(consent, ctl=established(), **strangers).keys["munge_key"].digest == "key"


def test_node_outside_the_inventory_needs_a_size_and_sets_no_memory_default():
    with pytest.raises(Refusal, match="slurm_nodes names n3, but slurm_compute has no such host"):
        cluster_of(settings_of(slurm_nodes=[{"name": "n[1-3]", "Features": "x"}]))
    cluster = cluster_of(settings_of(slurm_nodes=[{"name": "n[2-3]", "CPUs": 8}]), n2=None)
    assert cluster.unseen == ["n2"]
    assert "DefMemPerCPU=7552" in cluster.sources["slurm.conf"]


def test_slurmd_is_not_stopped_while_its_node_stays_defined():
    groups = {"slurm_compute": ["n1"], "slurm_login": ["n2"]}
    leaver = survey("n2", member=True, key="key")
    leaver["manifest"]["services"].append("slurmd")
    with pytest.raises(Refusal, match="n2: it has left slurm_compute"):
        cluster_of(settings_of(groups=groups, slurm_nodes=[{"name": "n2", "CPUs": 8}]), ctl=established(), n2=leaver)


def test_hand_edit_that_matches_the_variables_hides_no_harm():
    found = established()
    found["memory"]["texts"]["slurm.conf"] = found["memory"]["applied"].replace("spool/slurmd", "spool/other")
    cluster = cluster_of(settings_of(slurm_config={"SlurmdSpoolDir": "/var/spool/other"}), ctl=found)
    assert [harm.consent for harm in cluster.harms] == ["change:SlurmdSpoolDir=/var/spool/other"]


def test_gres_conf_that_is_not_ours_is_no_change():
    found = established()
    found["memory"]["texts"]["gres.conf"] = "AutoDetect=off"
    assert "gres.conf" not in [change.kind for change in cluster_of(ctl=found).changes]


def test_controller_restored_by_hand_does_not_impose_its_packages_key():
    restored, node = established(), survey("n1", member=True, key="good")
    restored["manifest"] = {"files": {}, "services": [], "pending": {}}
    node["manifest"]["files"][MUNGE_KEY] = "good"
    assert (
        cluster_of(settings_of(slurm_allow=["replace_config:ctl"]), ctl=restored, n1=node).keys["munge_key"].digest
        == "good"
    )


@pytest.mark.parametrize(("folder", "message"), [("/my state", "no spaces or wildcards"), (None, "cluster needs one")])
def test_bad_state_folder_of_an_established_cluster_is_refused_in_words(folder, message):
    with pytest.raises(Refusal, match=message):
        cluster_of(settings_of(slurm_config={"StateSaveLocation": folder}), ctl=established())
