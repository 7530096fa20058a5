"""The repositories that Enterprise Linux does not enable by itself."""

import re
from typing import List

LIST = ["repolist", "--all"]
EPEL = "epel"
_FOR_DEVELOPERS = re.compile(
    r"crb|powertools|PowerTools|ol\d+_codeready_builder"
    r"|codeready-builder-for-rhel-\d+-(x86_64|aarch64|ppc64le|rhui)-rpms"
)


def known(listing: str) -> List[str]:
    """The ids in the output of dnf with LIST."""
    return [line.split()[0] for line in listing.splitlines() if line.strip()]


def is_for_developers(name: str) -> bool:
    """Whether this is the one with most -devel packages, which each clone and release names differently."""
    return _FOR_DEVELOPERS.fullmatch(name) is not None


def epel_release(names: List[str], release: str) -> str:
    """The package that adds EPEL. The clones carry it, and RHEL does not."""
    on_rhel = any(name.startswith(("rhel-", "ubi-")) for name in names)
    return (
        f"https://dl.fedoraproject.org/pub/epel/epel-release-latest-{release}.noarch.rpm" if on_rhel else "epel-release"
    )
