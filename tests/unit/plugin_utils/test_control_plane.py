import base64
import pickle
import random

import pytest

from plugins.module_utils._client import values_in
from plugins.module_utils._database import password_line
from plugins.module_utils._layout import SLURMDBD_CONF
from plugins.plugin_utils._casting import cast
from plugins.plugin_utils._control_keys import uses_jwt
from plugins.plugin_utils._control_roles import mariadb_options
from plugins.plugin_utils._failover.lead import choose_lead
from plugins.plugin_utils._model import assumed_files
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import cluster_of, controller, established, settings_of, survey

DATABASE = {"slurm_database": ["db"]}
JWT_KEY = {"slurm_jwt_key_base64": base64.b64encode(b"k" * 32).decode()}
PAIR = {"slurm_controller": ["ctl", "bak"]}


def database(**overrides):
    found = survey("db", **overrides) | {"database": {"memory": 64000, "password": None}}
    found["files"][SLURMDBD_CONF] = None
    return found


def backup(**overrides):
    return controller(**overrides) | {"hostname": "bak", "addresses": ["192.0.2.2"]}


def values(cluster, name="slurm.conf"):
    return values_in(cluster.sources[name])


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"slurmdbd_config": {"DebugLevel": "info"}}, "no host is in slurm_database"),
        ({"groups": {"slurm_database": ["a", "b"]}}, "share an external database"),
        ({"groups": DATABASE, "slurmdbd_config": {"SlurmUser": "root"}}, "must be that of slurm_user.name"),
        ({"groups": DATABASE, "slurm_config": {"AccountingStorageType": None}}, "turns accounting off"),
        ({"groups": DATABASE, "slurm_mariadb_config": {"a\nb": 1}}, "the name of an option"),
        ({"groups": DATABASE, "slurm_mariadb_config": {"port": '1"\n[client]'}}, "slurm_mariadb_config.port"),
        ({"slurm_rest": {"listen": "6820"}}, "an address and a port"),
        ({"slurm_rest": {"listen": "0.0.0.0:80"}}, "from 1024 to 65535"),
        ({"slurm_configless": "maybe"}, "make it true or false"),
    ],
)
def test_bad_input_is_named_with_its_mend(variables, message):
    with pytest.raises(Refusal, match=message):
        settings_of(**variables)


@pytest.mark.parametrize(
    "variables",
    [
        {"slurm_database_password": 'hunter2"'},
        {"slurm_database_password": ["hunter2"]},
        {"slurm_database_password": "hunter2", "slurmdbd_config": {"storagepass": "hunter2"}},
        {"slurmdbd_config": "StoragePass=hunter2"},
        {"slurm_jwt_key": "hunter2"},
    ],
)
def test_refusal_of_a_secret_does_not_quote_it(variables):
    with pytest.raises(Refusal) as refusal:
        settings_of(groups=DATABASE, **variables)
    assert "hunter2" not in str(refusal.value)


def test_password_is_in_nothing_that_is_kept_in_a_file():
    settings = settings_of(groups=DATABASE, slurmdbd_config={"StoragePass": "hunter2"})
    assert b"hunter2" not in pickle.dumps((settings, cluster_of(settings, db=database())))


def test_any_password_reads_back():
    chance = random.Random(7)
    for _ in range(300):
        password = "".join(chance.choices("ab #\\'$=;é\t", k=chance.randint(1, 12))) + "z"
        assert values_in(password_line(password).decode())("StoragePass") == [password]


def test_external_database_needs_a_password_and_no_mariadb():
    settings = settings_of(groups=DATABASE, slurmdbd_config={"StorageHost": "sql"})
    assert not cast(settings, "ctl", "24.11").having("mariadb")
    with pytest.raises(Refusal, match="set slurm_database_password"):
        cluster_of(settings, db=database())


def test_both_files_agree_on_where_slurmdbd_is_and_on_tokens():
    groups = DATABASE | {"slurm_rest": ["n1"]}
    settings = settings_of(groups=groups, hosts={"db": {"slurm_address": "db-ib"}}, slurmdbd_config={"DbdPort": "7031"})
    ctl = controller()
    ctl["plugins"] = [*ctl["plugins"], "auth_jwt"]
    cluster = cluster_of(settings, ctl=ctl, db=database())
    conf, dbd = values(cluster), values(cluster, "slurmdbd.conf")
    assert (conf("AccountingStorageHost"), conf("AccountingStoragePort")) == (["db-ib"], ["7031"])
    assert (dbd("DbdHost"), dbd("DbdPort")) == (["db"], ["7031"])
    assert conf("AuthAltParameters") == dbd("AuthAltParameters") == ["jwt_key=/etc/slurm/jwt_hs256.key"]


@pytest.mark.parametrize(
    ("variables", "is_on"),
    [
        ({}, False),
        ({"groups": {"slurm_rest": ["n1"]}}, True),
        ({"slurm_config": {"AuthAltTypes": "auth/jwt"}}, True),
        (JWT_KEY, True),
        (JWT_KEY | {"slurm_config": {"AuthAltParameters": "jwks=/etc/jwks.json"}}, False),
    ],
)
def test_jwt_plugin_is_expected_only_where_the_config_names_it(variables, is_on):
    settings = settings_of(**variables)
    assert uses_jwt(settings) == is_on == bool(assumed_files(settings).value("AuthAltTypes"))


def test_database_on_a_new_host_needs_consent():
    settings = settings_of(groups=DATABASE)
    with pytest.raises(Refusal, match="empty_database:db"):
        cluster_of(settings, ctl=established(settings, db=database()), db=database())


@pytest.mark.parametrize(("memory", "pool"), [(400, 128), (3900, 512), (16384, 4096), (64000, 4096), (515000, 32768)])
def test_buffer_pool_fits_the_host(memory, pool):
    assert mariadb_options(memory, {})["innodb_buffer_pool_size"] == f"{pool}M"


def test_order_of_the_controllers_is_remembered_and_outlasts_a_dead_one():
    first = established(settings_of(groups=PAIR), bak=backup())
    settings = settings_of(groups={"slurm_controller": ["bak", "ctl"]})
    cluster = cluster_of(cast(settings, "ctl", "24.11"), ctl=first, bak=None)
    assert values(cluster)("SlurmctldHost") == ["ctl", "bak"]
    assert cluster.sources["slurm.conf"] == first["memory"]["applied"]


def test_backup_listed_first_does_not_displace_a_lone_controller():
    surveys = {"ctl": established(), "bak": backup()}
    assert choose_lead(["bak", "ctl"], surveys) == "ctl"
    settings = cast(settings_of(groups={"slurm_controller": ["bak", "ctl"]}), "ctl", "24.11")
    cluster = cluster_of(settings, **surveys)
    assert values(cluster)("SlurmctldHost") == ["ctl", "bak"]
    assert not cluster.harms


def test_run_works_through_the_controller_in_charge():
    surveys = {"ctl": established(), "bak": backup(conf="ClusterName=cluster")}
    for found in surveys.values():
        found["controller"]["controllers"] = {"ctl": "down", "bak": "in charge"}
    assert choose_lead(["ctl", "bak"], surveys) == "bak"


@pytest.mark.parametrize(("state", "message"), [("in charge", "bak is in charge"), ("standing by", "could take over")])
def test_running_controller_cannot_just_leave_the_inventory(state, message):
    ctl = established(settings_of(groups=PAIR), bak=backup())
    ctl["controller"]["controllers"] = {"ctl": "standing by" if state == "in charge" else "in charge", "bak": state}
    with pytest.raises(Refusal, match=message):
        cluster_of(ctl=ctl)


def replacement(hostname="new"):
    """A bare host that sees the state of the lone controller "ctl", and a node that remembers the cluster."""
    ctl = controller(hostname=hostname)
    ctl["controller"]["state"] = {"/var/spool/slurmctld": "cluster"}
    memory = established()["memory"] | {"applied": None}
    return {"ctl": ctl, "n1": survey("n1", member=True, key="key", memory=memory)}


def test_controller_that_is_out_of_sight_is_replaced_only_with_consent():
    with pytest.raises(Refusal, match=r"(?s)cannot see whether its slurmctld still runs.*old_controller:ctl"):
        cluster_of(**replacement())
    cluster = cluster_of(settings_of(slurm_allow=["old_controller:ctl"]), **replacement())
    assert values(cluster)("SlurmctldHost") == ["new"]


def test_controller_that_is_in_sight_is_replaced_once_it_has_stopped():
    groups = {"slurm_login": ["old"]}
    old = survey("ctl", member=True, key="key")
    with pytest.raises(Refusal, match="Its slurmctld still runs"):
        cluster_of(settings_of(groups=groups, slurm_allow=["old_controller:ctl"]), old=old, **replacement())
    old["services"]["slurmctld"] = {"active": False, "enabled": False}
    assert values(cluster_of(settings_of(groups=groups), old=old, **replacement()))("SlurmctldHost") == ["new"]


def test_reinstalled_or_renamed_controller_replaces_none():
    assert values(cluster_of(**replacement("ctl")))("SlurmctldHost") == ["ctl"]
    assert values(cluster_of(ctl=established() | {"hostname": "renamed"}))("SlurmctldHost") == ["renamed"]


@pytest.mark.parametrize(("release", "served"), [("22.05", ["n1", "n2"]), ("24.11", ["login", "n1", "n2"])])
def test_hosts_are_served_only_where_a_daemon_can_fetch(release, served):
    groups = DATABASE | {"slurm_login": ["login", "db"], "slurm_compute": ["ctl", "n1", "n2"]}
    settings = cast(settings_of(groups=groups, slurm_configless="yes"), "ctl", release)
    assert [host.name for host in settings.having("served")] == served
    assert [host.name for host in settings.having("sackd")] == served[:-2]
