"""Which releases of Slurm can follow which."""

# Since 24.05 there is one each May and November.
RELEASES = ["20.02", "20.11", "21.08", "22.05", "23.02", "23.11"] + [
    f"{year}.{month}" for year in range(24, 100) for month in ("05", "11")
]
# Each release counts its protocol up by one.
_FIRST_PROTOCOL = 35


def release_of_protocol(protocol: int) -> str:
    return RELEASES[min(max(protocol - _FIRST_PROTOCOL, 0), len(RELEASES) - 1)]


def sources_of(release: str) -> list[str]:
    """The earlier releases whose state, database, daemons and running steps this one still understands."""
    place = RELEASES.index(release)
    return RELEASES[max(0, place - (3 if release >= "24.11" else 2)) : place]


def can_follow(old: str, new: str) -> bool:
    return old == new or old in sources_of(new)


def objection(old: str, new: str) -> str | None:
    """Why a cluster cannot go straight from one release to the other."""
    if new < old:
        return (
            f"Slurm {new} cannot read what {old} has stored, so there is no way back across releases "
            "but to restore a backup from before the upgrade."
        )
    if can_follow(old, new):
        return None
    return (
        f"Slurm {new} can follow only {_either(sources_of(new))}, not {old}. Go through {_route(old, new)} first, "
        "and let the jobs that began before each step end."
    )


def _route(old: str, new: str) -> str:
    """The fewest stops. There may be a choice for the last."""
    reachable = [release for release in RELEASES if old in sources_of(release)] or [RELEASES[0]]
    if last := [release for release in reachable if can_follow(release, new)]:
        return _either(last)
    return f"{reachable[-1]}, then {_route(reachable[-1], new)}"


def _either(releases: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(releases[:-1]), releases[-1]]))
