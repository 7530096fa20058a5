"""The key=value files of one folder, with their includes followed."""

import os
from typing import Callable, Dict, List, Sequence

from .. import _files
from .._grammar import Line, walk
from .._layout import digest
from .secrets import shown

KINDS = ("slurm.conf", "cgroup.conf", "gres.conf", "topology.conf", "slurmdbd.conf")
# Those that site.yml replaces on a controller, and compares with what adopt read.
REPLACED = KINDS[:4]
# What Slurm reads by name beside slurm.conf.
FURTHER = """
    acct_gather.conf burst_buffer.conf burst_buffer.lua cli_filter.lua ext_sensors.conf helpers.conf job_container.conf
    job_submit.lua jobcomp.lua knl_generic.conf mpi.conf namespace.yaml oci.conf resources.yaml rpc_queue.yaml
    scrun.lua topology.conf topology.yaml""".split()  # noqa: SIM905


class Configs:
    def __init__(self, slurm_conf: str, kinds: Sequence[str] = KINDS) -> None:
        self.texts: Dict[str, str] = {}
        self.digests: Dict[str, str] = {}
        self.errors: List[str] = []
        # Kind -> lines, each a list of [key, value].
        self.lines: Dict[str, List[List[List[str]]]] = {}
        for kind in kinds:
            path = slurm_conf if kind == "slurm.conf" else os.path.join(os.path.dirname(slurm_conf), kind)
            if os.path.isfile(path):
                items = list(walk(path, self._reader(kind)))
                self.errors += [str(item) for item in items if not isinstance(item, Line)]
                self.lines[kind] = [
                    [[key, shown(key, value)] for key, value in item.pairs] for item in items if isinstance(item, Line)
                ]

    def values(self, key: str) -> List[str]:
        return [line[0][1] for line in self.lines.get("slurm.conf", []) if line[0][0].lower() == key.lower()]

    def _reader(self, kind: str) -> Callable[[str], str]:
        def read(path: str) -> str:
            content = _files.read(path)
            if content is None:
                raise KeyError(path)
            if kind in REPLACED:
                self.digests[path] = digest(content)
            self.texts[path] = content.decode(errors="replace")
            return self.texts[path]

        return read
