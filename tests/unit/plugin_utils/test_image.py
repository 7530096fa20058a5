from pathlib import Path

import pytest

from plugins.module_utils._layout import MUNGE_KEY, SLURM_CONF
from plugins.plugin_utils import _planning
from plugins.plugin_utils._calls import calls_for
from plugins.plugin_utils._image import planning
from plugins.plugin_utils._image.answers import need_for_controller
from plugins.plugin_utils._image.report import report
from plugins.plugin_utils._image.settings import read_images
from plugins.plugin_utils._input import Files
from plugins.plugin_utils._progress import Progress
from plugins.plugin_utils._refusal import Refusal
from plugins.plugin_utils._run import DONE, FAILED, Outcome, Run
from plugins.plugin_utils._settings import read_settings
from tests.unit.plugin_utils.world import Inventory, survey

KEY = "a" * 44
BARE = {"version": None, "account": None, "packages": {}, "pinned": True, "repository": None, "arch": "x86_64"}


@pytest.fixture
def begin(tmp_path):
    def run_of(image=None, found=None, group=("img",), **variables):
        source = Inventory(
            {"slurm_configless": True} | variables, {"img": {"slurm_image": image}}, {"slurm_image": group}
        )
        run, settings = Run(str(tmp_path)), read_settings(source, Files([tmp_path], Path.read_bytes))
        _planning.begin(run, settings, 1, False)
        run.put("images", read_images(source, settings))
        answer = survey("img", **BARE | {"running": []} | (found or {}))
        run.note("image.survey", "img", Outcome(DONE, "", [{"survey": answer}]))
        return run

    return run_of


def planned(run, *further):
    planning.model(run)
    files = [{"path": SLURM_CONF, "source": "slurm.conf"}, {"path": MUNGE_KEY, "secret": "munge_key"}]
    files += further
    _planning.declare(run, {"hosts": ["all"], "packages": ["munge"], "files": files}, "config")
    _planning.declare(run, {"hosts": ["compute"], "services": [{"name": "slurmd", "stage": "nodes"}]}, "compute")
    planning.plan(run)
    return run.get("plan")


@pytest.mark.parametrize(
    ("image", "variables", "reason"),
    [
        (None, {}, None),
        ({"Role": "Login"}, {}, None),
        ({"keys": "yes"}, {"slurm_munge_key_base64": KEY}, None),
        ({"keys": "yes"}, {}, "slurm_munge_key does not supply"),
        ({"ask_controller": True}, {}, "ask_controller"),
        (None, {"slurm_configless": False}, "not configless"),
        ({"role": "login"}, {"slurm_version": "22.05"}, "not configless"),
    ],
)
def test_controller_is_asked_only_for_what_the_inventory_lacks(begin, image, variables, reason):
    found = need_for_controller(begin(image, **variables))
    assert reason in found if reason else found is None


def test_image_gets_a_stub_and_no_key_and_starts_nothing(begin):
    plan = planned(begin(slurm_user={"uid": 450}, slurm_version="24.11.5", slurm_munge_key_base64=KEY))
    call, install = plan.calls["apply"]["img"], plan.calls["install"]["img"]
    assert (install["account"]["uid"], install["packages"]["versions"]) == (450, ["24.11.5"])
    assert [file["content"].splitlines()[-1] for file in call["work"]["files"]] == [
        "Include /run/slurm/conf/slurm.conf"
    ]
    assert not call["work"]["services"] and not plan.secrets
    assert call["boot"]["services"] == ["slurmd"]
    assert MUNGE_KEY in call["boot"]["forbidden"]


def test_image_whose_install_failed_is_not_finished(begin):
    run = begin()
    planned(run)
    assert Progress(run).hosts("image.install") == ["img"]
    assert [call.module for call in calls_for(run, "image.install", "img", False)] == ["host_install", "image_host"]
    run.note("image.install", "img", Outcome(FAILED, "no such package"))
    assert not Progress(run).hosts("image.apply")
    assert "img: no such package" in report(Progress(run)).failure


def test_secret_file_stays_out_like_a_key(begin):
    path = "/etc/slurm/token"
    call = planned(begin(), {"path": path, "secret": path}).calls["apply"]["img"]
    assert path not in [file["path"] for file in call["work"]["files"]]
    assert path in call["boot"]["forbidden"]


def test_key_is_written_when_asked(begin):
    plan = planned(begin({"keys": True}, slurm_munge_key_base64=KEY))
    assert plan.secrets == {"munge_key"}
    assert MUNGE_KEY not in plan.calls["apply"]["img"]["boot"]["forbidden"]


def test_gate_keeps_the_account_that_ansible_uses_on_nodes(begin):
    access = planned(begin(slurm_ssh_adopt=True, ansible_user="deploy")).calls["apply"]["img"]["access"]
    assert access["request"] and access["accounts"] == ["deploy"]
    assert not planned(begin({"role": ["compute", "login"]}, slurm_ssh_adopt=True)).calls["apply"]["img"]["access"][
        "request"
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"slurm_ssh_adopt": True}, "only root could log in"),
        ({"group": []}, "holds no host"),
        ({"group": ["n1"]}, "n1: it is a host of the cluster"),
        ({"image": {"role": "controller"}}, "compute or login"),
        ({"found": {"running": ["slurmd"]}}, "live host"),
        ({"found": {"version": "24.11.4-1"}, "slurm_version": "24.11.5"}, "fresh root"),
        ({"found": {"platform": "el 8", "family": "el"}}, "would have Slurm 20.11"),
        ({"found": {"account": {"uid": 7, "gid": 7, "local": True}}, "slurm_user": {"uid": 450}}, "UID 7 on img"),
        ({"found": {"version": "24.11.5-4"}, "slurm_spank_plugins": [{"name": "p", "path": "p.so"}]}, "missing here"),
    ],
)
def test_refusals(begin, arguments, words):
    with pytest.raises(Refusal, match=words):
        planning.model(begin(**arguments))
