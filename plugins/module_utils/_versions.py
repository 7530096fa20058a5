"""What differs between Slurm's releases, beyond the keys that they know."""

import re
from typing import NamedTuple

OLDEST_RELEASE = "22.05"
UNKNOWN_RELEASE = "99.99"


class Traits(NamedTuple):
    # Then libpmix.so is needed, which only the development package holds.
    opens_unversioned_libpmix: bool
    # Then a reconfigure starts new processes, and takes nearly any change.
    reexecutes: bool
    can_disable_cgroups: bool


def traits(release: str) -> Traits:
    return Traits(
        opens_unversioned_libpmix=release < "23.11",
        reexecutes=release >= "23.11",
        can_disable_cgroups=release >= "24.05",
    )


def release_of(version: str) -> str:
    """ "24.11" for "24.11.5-4+deb13u1". Releases sort as text."""
    match = re.search(r"\d\d\.\d\d", version)
    return match.group() if match else UNKNOWN_RELEASE


def is_within(version: str, wanted: str) -> bool:
    """Whether a package's version is one that "24.11", "24.11.5" or "24.11.5-1" stands for."""
    return re.match(r"(\d+:)?" + re.escape(wanted) + r"(\D|$)", version) is not None
