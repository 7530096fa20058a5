"""The controller drains the nodes. Once the cluster has let go of them, "release" takes its keys off their hosts."""

from .._parts import Call
from .._progress import Progress
from .._run import DONE
from .options import Retirement


def hosts(progress: Progress, stage: str) -> list[str]:
    if stage == "drain":
        return [progress.controller]
    if not progress.run.get("retiring") or progress.check_mode or not has_gone_through(progress):
        return []
    return [
        host
        for host in bare_hosts(progress, retirement_of(progress).leaving).values()
        if (surveyed := progress.run.get("outcomes/survey", host)) and surveyed.status == DONE
    ]


def calls(progress: Progress, stage: str, host: str) -> list[Call]:
    return [Call("host_release", {"further": list(progress.run.get("settings").extras.files.secrets)})]


def retirement_of(progress: Progress) -> Retirement:
    return progress.run.get("settings").retirement or Retirement()


def has_gone_through(progress: Progress) -> bool:
    if progress.refusal or progress.is_harmed:
        return False
    return progress.troubles.keys().isdisjoint({progress.controller, *progress.plan.vital})


def bare_hosts(progress: Progress, nodes: frozenset[str]) -> dict[str, str]:
    """Those of the nodes' hosts that have no other part in the cluster."""
    retirement, members = retirement_of(progress), progress.run.get("settings").hosts
    return {node: host for node, host in retirement.hosts.items() if node in nodes and host not in members}
