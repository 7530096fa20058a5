"""slurm_adopt, and how the given inventory reaches its hosts."""

from pathlib import Path
from typing import Any, NamedTuple

from .. import _input
from .._inventory import Source
from .._refusal import Consent

_VARIABLE = "slurm_adopt"
# No password is among them. playbooks/adopt.yml hands the same ones to the hosts that it finds.
CONNECTION = (
    "ansible_host",
    "ansible_connection",
    "ansible_port",
    "ansible_user",
    "ansible_ssh_private_key_file",
    "ansible_ssh_common_args",
    "ansible_control_path_dir",
    "ansible_become_method",
    "ansible_python_interpreter",
)


class Options(NamedTuple):
    folder: Path
    slurm_conf: str | None
    consent: Consent


def read_options(source: Source, host: str) -> Options:
    given, allowed = (
        source.value(host, name) if name in source.written(host) else None for name in (_VARIABLE, "slurm_allow")
    )
    fields = _input.record({"folder": given} if isinstance(given, str) else given, _VARIABLE, ["folder", "slurm_conf"])
    folder = _input.text(fields.get("folder", "adopted"), _VARIABLE + ".folder", expected="a folder's path")
    path = fields.get("slurm_conf")
    return Options(
        Path(folder).expanduser(),
        path and _input.text(path, _VARIABLE + ".slurm_conf", r"/[^\x00-\x1f]+", "an absolute path on the hosts"),
        Consent.of(_input.text(*item) for item in _input.sequence(allowed, "slurm_allow")),
    )


def connection_of(source: Source, host: str) -> dict[str, Any]:
    written = source.written(host)
    return {name: value for name in CONNECTION if name in written and (value := source.value(host, name)) is not None}
