"""Where upstream's tarballs are, and the checksums of those that can be named by version alone."""

from typing import NamedTuple


class Upstream(NamedTuple):
    default: str
    # Where the release tarball is, for a version whose checksum the user gives.
    release_url: str
    # Where the tarballs are that `checksums` describes.
    known_url: str
    checksums: dict[str, str]


_PMIX_URL = "https://github.com/openpmix/openpmix/releases/download/v{version}/pmix-{version}.tar.bz2"

# The checksums are those in Spack's recipes. Slurm's are of the archives of its git tags.
UPSTREAM = {
    "slurm": Upstream(
        "25.11.6",
        "https://download.schedmd.com/slurm/slurm-{version}.tar.bz2",
        "https://github.com/SchedMD/slurm/archive/slurm-{dashed}-1.tar.gz",
        {
            "24.11.6": "282708483326f381eb001a14852a1a82e65e18f37b62b7a5f4936c0ed443b600",
            "25.05.8": "3f77fa80fdcec1e8a47f146bf0b34a6a6c2435f13dad26aea758a7a0f8c82954",
            "25.11.6": "2e305a5cc051d08ded4d710e349636b6a054da2c371bbce85797744b693ca790",
            "26.05.1": "432362d3ced66476a8edb61b6c06b6f0c0c1b3bbbf40589fae94de0664c803b5",
        },
    ),
    "pmix": Upstream(
        "5.0.10",
        _PMIX_URL,
        _PMIX_URL,
        {
            "4.2.9": "6b11f4fd5c9d7f8e55fc6ebdee9af04b839f44d06044e58cea38c87c168784b3",
            "5.0.7": "b9e6ad482fcdcb58c9b9553ae56956b6d7df875d5605b6ecb96adaff16b2b07a",
            "5.0.10": "78663f6b932589d68e24feaf7f8a948d60be68d91965f3effbacb4cd88cf9a95",
        },
    ),
}
# The version key of each GPU vendor's files, and its default.
GPU_VERSIONS = {"nvml": ("cuda", "12.9"), "rsmi": ("rocm", "6.4")}
