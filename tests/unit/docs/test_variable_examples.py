"""Each example of variables or of an inventory goes through the real validation and the offline check."""

import re
import shlex
from pathlib import Path

import pytest
import yaml
from ansible.inventory.helpers import get_group_vars
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from lab.shell import CHECKOUT
from plugins.plugin_utils._adoption import options as adoption
from plugins.plugin_utils._ansible import plain
from plugins.plugin_utils._backup.options import read_backup, read_restore
from plugins.plugin_utils._image.settings import read_images
from plugins.plugin_utils._input import Files
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._refusal import Refusal
from plugins.plugin_utils._rotation import options as rotation
from plugins.plugin_utils._settings import read_settings
from plugins.plugin_utils._upgrade import options as upgrade
from plugins.plugin_utils._variables import VARIABLES
from tests.unit.docs.pages import SNIPPETS
from tests.unit.plugin_utils.world import Inventory

EXAMPLES = CHECKOUT / "examples"
KEY = "a2V5" * 43
# The cluster that the manual's examples speak of.
RACK = [f"node{number:02}" for number in range(1, 19)]
GPU_NODES = [f"gpu{number:02}" for number in range(1, 19)]
PLACES = {
    **{host: {"slurm_switch": "leaf1", "slurm_block": "rack1"} for host in RACK},
    **{host: {"slurm_switch": "leaf2", "slurm_block": "rack2"} for host in GPU_NODES},
}
GROUPS = {
    "slurm_compute": RACK + GPU_NODES,
    "slurm_database": ["ctl"],
    "slurm_rest": ["ctl"],
    "slurm_metrics": ["ctl"],
    "slurm_builder": ["ctl"],
    "slurm_image": ["image"],
    "gpu_nodes": GPU_NODES,
    "rack1": RACK,
}
# The files that they name, by the first pattern that fits.
STAND_INS = {
    "job_submit.lua": (EXAMPLES / "lab/files/job_submit.lua").read_text(),
    "limits.lua": "return {}\n",
    "tmpdir.lua": (EXAMPLES / "spank/tmpdir.lua").read_text(),
    "*.lua*": (EXAMPLES / "spank/project.lua").read_text(),
    "*.sh*": (EXAMPLES / "compute/files/health.sh").read_text(),
    "oci.conf": "RunTimeRun=a\nRunTimeQuery=a\nRunTimeKill=a\nRunTimeDelete=a\n",
    "helpers.conf*": "Feature=a Helper=/usr/bin/true\n",
    "*.asc": "-----BEGIN PGP PUBLIC KEY BLOCK-----\n",
    "*": KEY,
}
# Only their own playbooks read these.
READERS = {
    "slurm_upgrade": upgrade.read_options,
    "slurm_rotate_keys": rotation.read_options,
    "slurm_backup": read_backup,
    "slurm_restore": read_restore,
}


def extra_variables(text):
    """What each -e of a command gives."""
    for argument in re.findall(r"(?:^| )-e ('[^']*'|\S+)", text):
        (word,) = shlex.split(argument)
        if word.startswith("{"):
            yield yaml.safe_load(word)
        elif not re.search(r"=[A-Z]+$", word):  # a value in capitals is for the reader to fill in
            yield dict([word.split("=", 1)])


def is_inventory(snippet):
    has_group = re.search(r"^\w+:\n(  .*\n)*  (hosts|children):\n", snippet.text, re.MULTILINE)
    return snippet.language == "ini" or (snippet.language == "yaml" and has_group)


def variable_examples():
    for snippet in SNIPPETS:
        text = re.sub(r"\{\{ vault_\w+ \}\}", KEY, snippet.text)
        if snippet.language in ("yaml", "inline") and re.search(r"^slurm\w+:\s", text, re.MULTILINE):
            if not is_inventory(snippet):
                variables = yaml.safe_load(text)
                assert len(variables) == len(re.findall(r"^\w+:", text, re.MULTILINE)), f"{snippet.place} repeats a key"
                yield pytest.param(variables, id=snippet.place)
        else:
            yield from (pytest.param(variables, id=snippet.place) for variables in extra_variables(text))


def check(source, folder):
    """All that `check` and the other playbooks make of the variables. Returns the warnings."""
    written = [source.written(host) for hosts in source.groups.values() for host in hosts]
    assert not {name for each in written for name in each if name.startswith("slurm")} - set(VARIABLES)
    for name in set(re.findall(r"'((?:files|patches)/[\w./]+)'", repr(written))):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(next(text for pattern, text in STAND_INS.items() if path.match(pattern)))
    settings = read_settings(source, Files([folder], Path.read_bytes))
    for name, reader in READERS.items():
        reader(source.written(settings.controller).get(name))
    adoption.read_options(source, settings.controller)
    read_images(source, settings)
    return check_offline(settings)


def inventory_of(path):
    """The hosts of a file, as Ansible reads it, in the manual's cluster."""
    found = InventoryManager(DataLoader(), [str(path)])
    assert found.hosts
    variables = {name: get_group_vars(host.get_groups()) | host.vars for name, host in found.hosts.items()}
    groups = plain(found.get_groups_dict())
    assert all(group in GROUPS or group in ("all", "ungrouped", "slurm_controller", "slurm_login") for group in groups)
    return Inventory({}, plain(variables), GROUPS | groups)


@pytest.mark.parametrize("variables", list(variable_examples()))
def test_variables_are_valid(variables, tmp_path):
    own = {name: value for name, value in variables.items() if VARIABLES[name].per_host}
    shared = {name: value for name, value in variables.items() if name not in own}
    if "slurm_gres_config" in shared:
        # Lines of gres.conf count only for nodes that state their Gres.
        shared.setdefault("slurm_nodes", [{"name": "gpu[01-04]", "Gres": "gpu:4"}])
    hosts = PLACES | {RACK[0]: PLACES[RACK[0]] | own, "image": own}
    assert check(Inventory(shared, hosts, GROUPS), tmp_path) == []


@pytest.mark.parametrize("snippet", list(filter(is_inventory, SNIPPETS)), ids=lambda snippet: snippet.place)
def test_inventories_are_valid(snippet, tmp_path):
    path = tmp_path / f"hosts.{snippet.language}"
    path.write_text(snippet.text)
    assert check(inventory_of(path), tmp_path) == []


def test_the_workflow_writes_a_valid_inventory(tmp_path):
    steps = yaml.safe_load((CHECKOUT / "examples/github/build-rpms.yml").read_text())["jobs"]["build"]["steps"]
    text = re.search(r"<<END\n(.*)^END", "".join(step.get("run", "") for step in steps), re.DOTALL | re.MULTILINE)[1]
    (tmp_path / "key.asc").write_text("-----BEGIN PGP PRIVATE KEY BLOCK-----\n")
    (tmp_path / "hosts.yml").write_text(text.replace("$RUNNER_TEMP", str(tmp_path)).replace("${{ matrix.el }}", "9"))
    assert check(inventory_of(tmp_path / "hosts.yml"), tmp_path) == []


def test_a_wrong_example_would_fail(tmp_path):
    with pytest.raises(Refusal, match="did you mean ClusterName"):
        check(Inventory({"slurm_config": {"ClusterNme": "aurora"}}, {}, GROUPS), tmp_path)
