"""What differs between operating systems."""

import re
from typing import Dict, List, NamedTuple, Optional, Tuple

from ._commands import HostError
from ._layout import read_text
from ._versions import release_of, traits


class Flavour(NamedTuple):
    """One way of packaging Slurm."""

    # The package that every host has; its version is the host's Slurm version.
    base: str
    # Component -> Slurm's own packages, which must all be of one version.
    slurm: Dict[str, List[str]]
    plugin_folders: str


_DAEMONS = ("slurmctld", "slurmd", "slurmdbd", "slurmrestd", "sackd")
FLAVOURS = {
    "debian": [
        Flavour(
            "slurm-smd",
            dict({name: ["slurm-smd-" + name] for name in ("client", *_DAEMONS)}, pam=["slurm-smd-libpam-slurm-adopt"]),
            "/usr/lib/*/slurm",
        ),
        Flavour(
            "slurm-wlm-basic-plugins",
            {
                **{name: [name] for name in _DAEMONS},
                "client": ["slurm-client"],
                "slurmdbd": ["slurmdbd", "slurm-wlm-mysql-plugin"],
                "jwt": ["slurm-wlm-jwt-plugin"],
                "pam": ["libpam-slurm-adopt"],
            },
            "/usr/lib/*/slurm-wlm",
        ),
    ],
    "el": [
        Flavour(
            "slurm", dict({name: ["slurm-" + name] for name in _DAEMONS}, pam=["slurm-pam_slurm"]), "/usr/lib64/slurm"
        ),
        # OpenHPC's, which an adopted cluster may have.
        Flavour(
            "slurm-ohpc",
            dict({name: [f"slurm-{name}-ohpc"] for name in _DAEMONS}, pam=["slurm-pam_slurm-ohpc"]),
            "/usr/lib64/slurm",
        ),
    ],
}

# Component -> the distribution's packages.
_SYSTEM = {
    "debian": {
        "munge": ["munge"],
        "logrotate": ["logrotate"],
        "pmix": ["libpmix-dev"],
        "mariadb": ["mariadb-server"],
        "sql_client": ["mariadb-client"],
    },
    "el": {
        "munge": ["munge"],
        "logrotate": ["logrotate"],
        "pmix": ["pmix-devel"],
        "mariadb": ["mariadb-server"],
        "sql_client": ["mariadb"],
    },
}

# The name sorts after the distribution's own files, so that it wins over them.
MARIADB_CONFIG = {
    "debian": "/etc/mysql/mariadb.conf.d/zz-hpcops-slurm.cnf",
    "el": "/etc/my.cnf.d/zz-hpcops-slurm.cnf",
}

# What a bare host will get from its distribution (on EL, from EPEL).
DISTRIBUTION_SLURM = {
    "debian 12": "22.05",
    "debian 13": "24.11",
    "ubuntu 24": "23.11",
    "el 8": "20.11",
    "el 9": "22.05",
}


def detect() -> Tuple[str, str]:
    """Return this host's family and platform, such as ("debian", "ubuntu 24")."""
    fields = dict(re.findall(r"""^(\w+)=["']?([^"'\n]*)""", read_text("/etc/os-release") or "", re.MULTILINE))
    kinds = [fields.get("ID", ""), *fields.get("ID_LIKE", "").split()]
    major = fields.get("VERSION_ID", "").split(".")[0]
    if "rhel" in kinds:
        return "el", "el " + major
    if "debian" in kinds:
        return "debian", f"{kinds[0]} {major}"
    raise HostError(
        f"{fields.get('PRETTY_NAME', 'This system')} is not supported: use Debian, Ubuntu, RHEL or a clone."
    )


def all_packages(family: str) -> List[str]:
    names = [name for names in _SYSTEM[family].values() for name in names]
    for flavour in FLAVOURS[family]:
        names += [flavour.base, *(name for names in flavour.slurm.values() for name in names)]
    return names


def installed_flavour(family: str, installed: Dict[str, str]) -> Optional[Flavour]:
    return next((flavour for flavour in FLAVOURS[family] if flavour.base in installed), None)


def slurm_packages(flavour: Flavour, components: List[str]) -> List[str]:
    return [flavour.base, *(name for component in components for name in flavour.slurm.get(component, []))]


def system_packages(family: str, components: List[str], slurm_version: str) -> List[str]:
    if family == "debian" and not traits(release_of(slurm_version)).opens_unversioned_libpmix:
        components = [component for component in components if component != "pmix"]
    return [name for component in components for name in _SYSTEM[family].get(component, [])]
