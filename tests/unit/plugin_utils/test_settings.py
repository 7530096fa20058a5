import base64

import pytest

from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import conf_of, settings_of

BAD = [
    ({"slurm_config": {"ClusterName:aurora": None}}, 'write ClusterName: "aurora"'),
    ({"slurm_partitions": [{"name": "p", "MaxTime=1:00:00": None}]}, 'write MaxTime: "1:00:00"'),
    ({"groups": {"slurm-login": ["l1"]}}, "did you mean slurm_login?"),
    ({"slurm_confg": {}}, "slurm_confg is no variable of this collection; did you mean slurm_config?"),
    ({"SLURM_CONFIG": {}}, "did you mean slurm_config?"),
    ({"slurm_config": ["a"]}, "slurm_config is ['a']; make it a mapping"),
    ({"slurm_config": {"MinJobAge": 1, "minjobage": 2}}, "twice"),
    ({"slurm_config": {"NodeName": "x"}}, "belongs in slurm_nodes"),
    ({"slurm_config": {"A=1 B": "x"}}, "cannot be a key"),
    ({"slurm_config": {"MailDomain": 'a" SlurmUser="x'}}, "double quote"),
    ({"slurm_config": {"SlurmdUser": "slurm"}}, "slurmd runs as root"),
    ({"slurm_config": {"SlurmUser": "root"}, "slurm_user": {"name": "slurm"}}, "slurm_config.SlurmUser is 'root'"),
    ({"slurm_partitions": [{"name": "p", "MaxTime": 43200}]}, 'Put it in quotes: "12:00:00" or "43200"'),
    ({"slurm_partitions": [{"Nodes": "ALL"}]}, "slurm_partitions[0] is {'Nodes': 'ALL'}; give it exactly one name"),
    ({"slurm_partitions": [{"name": "p", "groups": ["slurm_comptue"]}]}, "did you mean slurm_compute?"),
    ({"slurm_nodes": [{"name": "a[1-2]", "NodeAddr": "x"}]}, "1 items for 2 nodes"),
    ({"slurm_nodes": [{"name": "a[0-9999]b[0-9999]"}]}, "1,000,000"),
    ({"slurm_cgroups": "maybe"}, "slurm_cgroups is 'maybe'; make it true or false"),
    ({"slurm_version": 24.1}, "in quotes"),
    ({"slurm_version": "20.11"}, "22.05 or later"),
    ({"slurm_user": {"uuid": 1}}, "did you mean uid?"),
    ({"slurm_job_submit": {"script": "gone.lua"}}, "tried /nonexistent/gone.lua"),
    ({"slurm_spank_plugins": [{"name": "../x", "path": "x.so"}]}, "slurm_spank_plugins[0].name"),
    ({"slurm_spank_plugins": [{"name": "x", "path": "x.so", "args": ["a\nrequired y.so"]}]}, "one word"),
    ({"slurm_extra_packages": ["--purge"]}, "slurm_extra_packages[0]"),
    ({"slurm_repository": {"url": "https://example.org"}}, "lacks 'gpg_key'"),
    ({"slurm_allow": ["all"]}, "the very harm"),
    ({"slurm_accounting": {"users": []}}, "no host is in slurm_database"),
    ({"slurm_accounting": {"qos": [{"name": "a", "MaxWall": 240}]}}, "slurm_accounting.qos[0].MaxWall is 240"),
    ({"groups": {"slurm_controller": []}}, "holds no host"),
    ({"groups": {"slurm_logins": ["a"]}}, "did you mean slurm_login?"),
    ({"groups": {"slurm_compute": ["n1.a.org", "n1.b.org"]}}, "are both the node n1"),
    ({"groups": {"slurm_compute": ["192.0.2.7"]}}, "set slurm_node_name"),
    ({"hosts": {"n2": {"slurm_config": {"A": 1}}}}, "n2: slurm_config differs from the controller's"),
]


@pytest.mark.parametrize(("variables", "message"), BAD)
def test_bad_input_is_named_with_its_mend(variables, message):
    with pytest.raises(Refusal) as refusal:
        settings_of(**variables)
    assert message in str(refusal.value)


def test_all_errors_come_at_once():
    with pytest.raises(Refusal) as refusal:
        settings_of(slurm_cgroups="x", slurm_version="y", slurm_nodes=[{}, {}])
    assert len(str(refusal.value).splitlines()) == 4


def test_other_variables_are_the_users_own():
    assert settings_of(slurm_roles=["exec"], slurm_config_dir="/x", slurm_create_user=True).controller == "ctl"


def test_cluster_variables_may_be_the_controllers_alone():
    assert "MinJobAge=7" in conf_of(hosts={"ctl": {"slurm_config": {"MinJobAge": 7}}})


def test_loosely_typed_variables_mean_the_same():
    clean = conf_of(
        slurm_config={"MinJobAge": 7}, slurm_partitions=[{"name": "p", "Default": True}], slurm_cgroups=True
    )
    loose = conf_of(
        slurm_config={"MINJOBAGE": "7\n"}, slurm_partitions=[{"Name": "p", "default": "YES"}], slurm_cgroups="Yes"
    )
    assert loose == clean


def test_script_saved_on_windows_is_the_same(tmp_path):
    (tmp_path / "clean.lua").write_bytes(b"a = 1\nb = 2\n")
    (tmp_path / "windows.lua").write_bytes(b"\xef\xbb\xbfa = 1\r\nb = 2\r\n")
    clean, windows = (
        settings_of(folder=tmp_path, slurm_job_submit={"script": f"{name}.lua"}) for name in ("clean", "windows")
    )
    assert windows.policy.texts() == clean.policy.texts()


@pytest.mark.parametrize("name", ["slurm_munge_key", "slurm_munge_key_base64"])
def test_no_error_shows_a_key(name):
    key = base64.b64encode(bytes(range(100))).decode() + ("" if name == "slurm_munge_key" else "!")
    with pytest.raises(Refusal) as refusal:
        settings_of(**{name: key})
    assert name in str(refusal.value)
    assert key[:16] not in str(refusal.value)


def test_key_is_the_same_from_a_file_or_wrapped_base64_and_is_not_kept(tmp_path):
    key = bytes(range(128))
    (tmp_path / "key").write_bytes(key)
    settings = settings_of(slurm_munge_key_base64=base64.encodebytes(key).decode())
    assert settings.supplied_keys == settings_of(folder=tmp_path, slurm_munge_key="key").supplied_keys
    assert base64.b64encode(key).decode()[:20] not in repr(settings)
