"""What differs between Slurm's releases, beyond the keys that they know."""

import re
from typing import NamedTuple, Optional

OLDEST_RELEASE = "22.05"
UNKNOWN_RELEASE = "99.99"


class Traits(NamedTuple):
    # Then libpmix.so is needed, which only the development package holds.
    opens_unversioned_libpmix: bool
    # Then a reconfigure starts new processes, and takes nearly any change.
    reexecutes: bool
    can_disable_cgroups: bool
    # And with it auth/slurm.
    has_sackd: bool
    # The one API that slurmrestd must be held to with no database, where it would otherwise stop.
    rest_api_without_database: Optional[str]


def traits(release: str) -> Traits:
    return Traits(
        opens_unversioned_libpmix=release < "23.11",
        reexecutes=release >= "23.11",
        can_disable_cgroups=release >= "24.05",
        has_sackd=release >= "23.11",
        rest_api_without_database={"22.05": "v0.0.38", "23.02": "v0.0.39", "23.11": "slurmctld"}.get(release),
    )


def release_of(version: str) -> str:
    """ "24.11" for "24.11.5-4+deb13u1". Releases sort as text."""
    match = re.search(r"\d\d\.\d\d", version)
    return match.group() if match else UNKNOWN_RELEASE


def is_within(version: str, wanted: str) -> bool:
    """Whether a package's version is one that "24.11", "24.11.5" or "24.11.5-1" stands for."""
    return re.match(r"(\d+:)?" + re.escape(wanted) + r"(\D|$)", version) is not None
