"""Clusters for adopt to read: real files in a folder, read as on a host, and what else a host would say."""

import json

import yaml

from plugins.module_utils._adoption.host import host_names, read_config
from plugins.module_utils._layout import CONFIG_FOLDER
from plugins.plugin_utils._adoption.assembly import draft_of
from plugins.plugin_utils._adoption.hosts import Census
from plugins.plugin_utils._adoption.output import files_of, write
from plugins.plugin_utils._model import assumed_files
from tests.unit.plugin_utils.world import settings_of

CONF = """
ClusterName=old
SlurmctldHost=ctl
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/state
NodeName=n[1-2] CPUs=4
PartitionName=all Nodes=n[1-2] Default=YES
"""


def reading(folder, hostname, files, daemons=("slurmd",), release="24.11", **overrides):
    """`folder` stands for /etc/slurm. A file that starts with #! is executable."""
    folder = folder / hostname
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.replace(CONFIG_FOLDER, str(folder)).encode())
        (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)
    found = json.loads(json.dumps(read_config(str(folder / "slurm.conf"))).replace(str(folder), CONFIG_FOLDER))
    names = dict.fromkeys(host_names(found["lines"].get("slurm.conf", [])))
    resolved = {name: f"10.0.{number >> 8}.{number & 255}" for number, name in enumerate(names)}
    return found | {
        "hostname": hostname,
        "addresses": [],
        "package": release + ".5-1",
        "running": list(daemons),
        "unmanaged": [],
        "path": CONFIG_FOLDER + "/slurm.conf",
        "served": False,
        "rotations": [],
    } | ({"resolved": resolved} if "slurmctld" in daemons else {}) | overrides  # fmt: skip


def census(folder, conf=CONF, files=None, nodes=None, given=None, **overrides):
    """A controller with `files`, and nodes with their own over those."""
    files = {"slurm.conf": conf} | (files or {})
    readings = {"ctl": reading(folder, "ctl", files, **{"daemons": ["slurmctld"]} | overrides)}
    for name, own in ({"n1": {}, "n2": {}} if nodes is None else nodes).items():
        readings[name] = reading(folder, name, files | own)
    return Census(readings, given or {"ctl": {}})


def draft(folder, *arguments, **options):
    return draft_of(census(folder, *arguments, **options))


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("!unsafe", _Loader.construct_scalar)


def settings_from_disk(made, folder):
    """Through the YAML that adopt writes."""
    write(folder, files_of(made))
    variables = {}
    for path in (folder / "group_vars/all").iterdir():
        variables |= yaml.load(path.read_text(), _Loader)
    return settings_of(made.host_variables, {"slurm_compute": []} | made.groups, folder, **variables)


def written_back(made, folder):
    return assumed_files(settings_from_disk(made, folder / "out")).texts
