"""Run a draft through site.yml's own reader and renderer, and make what comes back say what the cluster says."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...module_utils._grammar import parse
from ...module_utils._layout import CONFIG_FOLDER
from .._config_files import ConfigFiles
from .._input import Files
from .._model import assumed_files, check_offline
from .._refusal import Refusal
from .._settings import Settings, read_settings
from .conf import IMPLIED, Conf, differences
from .draft import Draft
from .output import write

# The file whose keys each variable holds.
VARIABLES = {"slurm.conf": "slurm_config", "cgroup.conf": "slurm_cgroup_config", "slurmdbd.conf": "slurmdbd_config"}
# These defaults come with hosts: with nodes whose memory is known, and with a Slurm that has PMIx.
_LATENT = ("DefMemPerCPU", "MpiDefault")


class _Source:
    def __init__(self, draft: Draft) -> None:
        self.groups: Mapping[str, list[str]] = draft.groups
        self._draft = draft

    def written(self, host: str) -> Mapping[str, Any]:
        return self._draft.variables | self._draft.host_variables.get(host, {})

    def value(self, host: str, name: str) -> Any:
        return self.written(host)[name]


def settings_of(draft: Draft) -> Settings:
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), draft.copies)
        return read_settings(_Source(draft), Files([Path(folder)], Path.read_bytes))


def cancel_defaults(draft: Draft, originals: dict[str, Conf], effective: dict[str, str]) -> None:
    """`null` leaves a key to Slurm, whatever the release, and whatever default this collection has for it."""
    files = assumed_files(settings_of(draft))
    for kind, original in originals.items():
        variable, implied = VARIABLES[kind], IMPLIED if kind == "slurm.conf" else {}
        added = [pair.key for pair in _conf(files, kind).keys.values()] + list(_LATENT if implied else ())
        for key in sorted(added):
            if key.lower() not in original.keys and key not in (*implied, "Include"):
                draft.variables.setdefault(variable, {})[key] = None
                now = effective.get(key.lower(), "(null)") if implied else "(null)"
                draft.comments[f"{variable}.{key}"] = "left to Slurm" + ("" if now == "(null)" else ", now " + now)


def prove(draft: Draft, originals: dict[str, Conf]) -> None:
    settings = settings_of(draft)
    files = assumed_files(settings)
    for kind, original in originals.items():
        found = differences(original, _conf(files, kind), IMPLIED if kind == "slurm.conf" else None)
        draft.unresolved += [f"{kind}: {words}." for words in found]
    try:
        check_offline(settings)
    except Refusal as refusal:
        draft.unresolved += refusal_lines(refusal)


def refusal_lines(refusal: Refusal) -> list[str]:
    return ["site.yml would refuse: " + " ".join(line.split()) for line in str(refusal).splitlines()]


def _conf(files: ConfigFiles, kind: str) -> Conf:
    lines = [line.pairs for line in parse(files.texts.get(f"{CONFIG_FOLDER}/{kind}", ""))]
    # slurmdbd.conf includes its password.
    return Conf.of([line for line in lines if line[0].key != "Include"], kind)
