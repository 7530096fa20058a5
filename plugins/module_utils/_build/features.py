"""Slurm's optional features: what each needs, how it is switched, and what shows that it was built."""

import re
from typing import Iterable, List, NamedTuple, Sequence


class Feature(NamedTuple):
    packages: Sequence[str]
    # Each is part of a line of the RPMs' file lists or requirements.
    evidence: Sequence[str]
    # configure's options. The spec's own `--with` switches are avoided: some never reach configure,
    # and 24.11's `--with yaml` demands a newer libyaml than EL 8 has.
    on: Sequence[str] = ()
    off: Sequence[str] = ()
    needs: str = ""
    default: bool = True


FEATURES = {
    "cgroup_v2": Feature(["dbus-devel", "kernel-headers"], ["/cgroup_v2.so"], ["--enable-cgroupv2"], ["--without-bpf"]),
    "hwloc": Feature(["hwloc-devel"], ["libhwloc.so"], ["--with-hwloc"], ["--without-hwloc"]),
    "jwt": Feature(["libjwt-devel"], ["/auth_jwt.so"], ["--with-jwt"], ["--without-jwt"]),
    "lua": Feature(["lua-devel"], ["/job_submit_lua.so"], ["--with-lua"], ["--without-lua"]),
    "mysql": Feature(["mariadb-devel"], ["/accounting_storage_mysql.so"], off=["--without-mysql_config"]),
    "numa": Feature(["numactl-devel"], ["libnuma.so"]),
    "nvml": Feature([], ["/gpu_nvml.so"], off=["--without-nvml"], needs="nvml.h and libnvidia-ml.so"),
    "pam": Feature(["pam-devel"], ["/pam_slurm_adopt.so"], off=["--disable-pam"]),
    "pmix": Feature(
        ["hwloc-devel", "libevent-devel", "python3-devel", "zlib-devel"],
        ["/mpi_pmix.so"],
        off=["--without-pmix"],
        needs="a major version of PMIx that this Slurm supports",
    ),
    "rsmi": Feature(
        [], ["/gpu_rsmi.so"], off=["--without-rsmi"], needs="rocm_smi.h and librocm_smi64.so", default=False
    ),
    "slurmrestd": Feature(["http-parser-devel"], ["/sbin/slurmrestd"], ["--enable-slurmrestd"]),
    # This collection's own plugin, which has a spec of its own.
    "spank_lua": Feature(["lua-devel"], []),
    "yaml": Feature(["libyaml-devel"], ["/serializer_yaml.so"], ["--with-yaml"], ["--without-yaml"]),
}
_ALWAYS = {
    "munge": Feature(["munge-devel", "munge-libs"], ["/auth_munge.so"]),
    "json": Feature(["json-c-devel"], ["/serializer_json.so"]),
}
_TOOLS = (
    "autoconf automake binutils bzip2 cpio createrepo_c gcc gnupg2 gzip lz4-devel make patch perl perl-devel "
    "perl-ExtUtils-MakeMaker pkgconf python3 readline-devel rpm-build rpm-sign systemd tar xz"
)


def packages_for(features: Iterable[str]) -> List[str]:
    wanted = [*_ALWAYS.values(), *(FEATURES[name] for name in features)]
    return sorted({*_TOOLS.split(), *(package for feature in wanted for package in feature.packages)})


def configure_options(features: Sequence[str]) -> List[str]:
    return [
        option for name, feature in FEATURES.items() for option in (feature.on if name in features else feature.off)
    ]


def rpmbuild_options(features: Sequence[str]) -> List[str]:
    """The switches that decide which packages the spec makes."""
    options = ["--with", "slurmrestd"] if "slurmrestd" in features else []
    return options if "pam" in features else [*options, "--without", "pam"]


def missing_from(listing: str, features: Iterable[str]) -> List[str]:
    """One sentence for each requested feature that the RPMs' files and requirements do not show."""
    wanted = dict(_ALWAYS, **{name: FEATURES[name] for name in features})
    return [
        f"{name}: no {evidence.lstrip('/')}; it needs {feature.needs or ' and '.join(feature.packages)}"
        for name, feature in wanted.items()
        for evidence in feature.evidence
        if not re.search(re.escape(evidence) + r"(\.\d|$)", listing, re.MULTILINE)
    ]
