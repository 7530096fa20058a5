import pytest

from plugins.plugin_utils._access.checks import for_record, is_gated, request_of
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import cluster_of, conf_of, established, settings_of, survey

UNFIT = {"present": False, "in_order": False, "objection": "sshd has `UsePAM no`.", "notes": []}


@pytest.mark.parametrize("value", [True, "Yes", {}])
def test_defaults_fail_closed_and_contain_jobs(value):
    options = request_of(settings_of(slurm_ssh_adopt=value))["options"]
    assert options == {"action_adopt_failure": "deny", "action_generic_failure": "deny"}
    assert "PrologFlags=Serial,Contain" in conf_of(slurm_ssh_adopt=value, slurm_config={"prologflags": "Serial"})


@pytest.mark.parametrize("value", [False, "off", None])
def test_off_asks_nothing(value):
    assert request_of(settings_of(slurm_ssh_adopt=value)) is None
    assert not [line for line in conf_of(slurm_ssh_adopt=value) if "PrologFlags" in line]


def test_input_is_taken_as_people_type_it():
    value = {"Admin_Groups": "AD\\hpc admins", "disable_x11": "yes", "join_container": 0, "action_unknown": " Deny"}
    request = request_of(settings_of(slurm_ssh_adopt=value))
    assert request["admin_groups"] == ["AD\\hpc admins"]
    assert (
        request["options"].items() >= {"disable_x11": "1", "join_container": "false", "action_unknown": "deny"}.items()
    )


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (["wheel"], "slurm_ssh_adopt is"),
        ({"admin_group": "wheel"}, "did you mean admin_groups"),
        ({"action_no_jobs": "allow"}, "one of deny, ignore"),
        ({"undo_after": 0}, "5 to 3600"),
        ({"admin_users": ["a"] * 101}, "at most 100"),
        *(({"admin_groups": [name]}, r"admin_groups\[0\]") for name in ("a\nb", "a#", "a]", "a:b", "a\\", 10, "")),
    ],
)
def test_bad_input_is_named(value, words):
    with pytest.raises(Refusal, match=words):
        settings_of(slurm_ssh_adopt=value)


def test_shared_hosts_stay_open_unless_asked():
    groups = {"slurm_compute": ["ctl", "n1", "n2"], "slurm_login": ["n2", "login"]}
    for value, gated in ((True, ["n1"]), ({"on_shared_hosts": True}, ["ctl", "n1", "n2"])):
        settings = settings_of(groups=groups, slurm_ssh_adopt=value)
        assert [host for host in settings.hosts if is_gated(settings, host)] == gated
        assert any("stays open" in warning for warning in cluster_of(settings).warnings) == (value is True)


def test_unfit_node_stops_the_first_run_only():
    settings, unfit = settings_of(slurm_ssh_adopt=True), survey("n1", access=UNFIT)
    with pytest.raises(Refusal, match="n1: sshd has `UsePAM no`"):
        cluster_of(settings, n1=unfit)
    assert cluster_of(settings, n1=unfit, n2=survey("n2", access=UNFIT | {"in_order": True, "objection": None}))


def test_contain_is_a_harm_to_jobs_that_started_without_it():
    (harm,) = cluster_of(settings_of(slurm_ssh_adopt=True), ctl=established()).harms
    assert harm.consent == "change:PrologFlags=Contain"
    early = {"slurm_config": {"PrologFlags": "Alloc"}}
    assert not cluster_of(settings_of(slurm_ssh_adopt=True, **early), ctl=established(settings_of(**early))).harms


def test_record_follows_the_settings_only_while_they_are_on():
    off, on, named = (for_record(settings_of(slurm_ssh_adopt=value)) for value in (False, True, {"admin_users": "a"}))
    assert off == {}
    assert on and on != named
