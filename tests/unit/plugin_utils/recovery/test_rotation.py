import base64
import json
import random

import pytest

from plugins.module_utils._layout import MUNGE_KEY, SECRETS, digest
from plugins.module_utils._rotation.keys import key_set
from plugins.plugin_utils._refusal import BadInput, Refusal, Verdict
from plugins.plugin_utils._rotation.options import read_options
from plugins.plugin_utils._rotation.planning import plan_rotation
from plugins.plugin_utils._surveys import Surveys
from tests.unit.plugin_utils.world import controller, settings_of, survey

IDLE = {"state": "IDLE", "started": 1, "reason": ""}
KEY = bytes(range(64))


def holding(found, key="old", path=MUNGE_KEY):
    found["manifest"]["files"][path] = key
    found["files"][path] = {"digest": key}
    return found


def planned(option=None, nodes=(), note=None, variables=(), **surveys):
    lead = surveys.pop("ctl", None) or holding(controller(conf="x"))
    live = None if nodes is None else {"n1": IDLE, "n2": IDLE} | dict(nodes)
    lead["controller"] |= {"nodes": live, "unfinished": note}
    found = {"ctl": lead} | {name: holding(survey(name, member=True)) for name in ("n1", "n2")} | surveys
    verdict, answered = Verdict(), {host: one for host, one in found.items() if one}
    rotation = plan_rotation(
        read_options(option), settings_of(**dict(variables)), Surveys(answered, "ctl"), "id", verdict
    )
    verdict.raise_if_refused()
    return rotation


def test_node_that_slurm_has_down_is_skipped():
    rotation = planned(n2=None, nodes={"n2": IDLE | {"state": "DOWN+NOT_RESPONDING"}})
    assert (rotation.roles, rotation.skipped, rotation.expected) == ({"ctl": "lead", "n1": ""}, ["n2"], ["n1"])
    brief = rotation.brief()
    assert (brief.roles, brief.skipped, brief.expected, brief.orders) == ({"ctl": "lead"}, [], [], rotation.orders)


@pytest.mark.parametrize(
    ("situation", "message"),
    [
        ({"n2": None}, "n2 did not answer"),
        ({"n2": None, "nodes": {"n2": IDLE | {"state": "MIXED+DRAIN+NOT_RESPONDING"}}}, "n2 did not answer"),
        ({"nodes": {"n9": IDLE}}, "n9 are in service but not in the inventory"),
        ({"n2": holding(survey("n2", member=True), "other")}, "n2: its munge key is not the cluster's"),
        ({"n2": holding(survey("n2", member=True, clock_offset=(5, 6)))}, "n2 is at least 4.0 s ahead"),
        ({"n2": survey("n2", member=True)}, "n2: its munge key did not come from site.yml"),
        ({"n2": holding(survey("n2", member=True, files={}))}, "n2: /etc/slurm/slurm.conf has been edited"),
        ({"option": "jwt"}, "no JWT key"),
        ({"option": "jwt", "note": {"key": "munge_key", "digest": "new"}}, "munge key is half done"),
        ({"ctl": holding(controller(conf="x", version="23.11.4"), path=SECRETS["auth_key"])}, "Upgrade to 24.05"),
    ],
)
def test_refusals(situation, message):
    with pytest.raises(Refusal, match=message):
        planned(**situation)


def test_supplied_key_that_is_in_use_needs_nothing():
    variables = {"slurm_munge_key_base64": base64.b64encode(KEY).decode()}
    assert planned(variables=variables).digest == digest(KEY)
    assert planned(variables=variables, ctl=holding(controller(conf="x"), digest(KEY))) is None


def test_half_done_rotation_goes_on_with_its_own_key():
    rotation = planned(note={"key": "munge_key", "digest": "new"}, n1=holding(survey("n1", member=True), "new"))
    assert (rotation.digest, rotation.is_resumed, rotation.has_begun) == ("new", True, True)


def test_with_slurmctld_down_a_missing_node_does_not_block_a_rotation_that_has_begun():
    half = {"note": {"key": "munge_key", "digest": "new"}, "nodes": None, "n2": None}
    assert planned(**half, n1=holding(survey("n1", member=True), "new")).skipped == ["n2"]
    with pytest.raises(Refusal, match="slurmctld on ctl does not answer"):
        planned(**half)


def test_key_given_in_place_of_its_name_is_not_shown():
    assert read_options({"Key": " JWT "}).key == "jwt_key"
    with pytest.raises(BadInput) as error:
        read_options({"key": "c2VjcmV0"})
    assert "c2vjcmv0" not in str(error.value).lower()


def test_key_set_holds_any_bytes():
    chance = random.Random(1)
    for size in range(32, 70):
        keys = [chance.randbytes(size), chance.randbytes(size)]
        entries = json.loads(key_set(keys))["keys"]
        assert [base64.urlsafe_b64decode(entry["k"] + "==") for entry in entries] == keys
        assert [entry.get("use") for entry in entries] == ["default", None]
