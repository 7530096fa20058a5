"""Take nodes out of service, and put them back."""

import re
import time
from typing import Any, Dict, List, NamedTuple, Optional, Set

from ._commands import HostError, must
from ._hostlist import HostlistError, expand, fold
from ._slurm import as_arguments, parse_nodes

OUT_OF_SERVICE = ("drain", "down", "fail")
_FLAGS = {state.upper() for state in OUT_OF_SERVICE}
_LONGEST_REASON = 1000
_POLL_SECONDS = 2
_MOST_JOBS_SHOWN = 10


class Node(NamedTuple):
    flags: Set[str]
    reason: str

    def __str__(self) -> str:
        return "+".join(sorted(self.flags)).lower() + f": {self.reason}" if self.flags else "in service"


class Request(NamedTuple):
    nodes: List[str]
    state: str
    reason: Optional[str]
    if_reason: Optional[str]
    wait: int
    allow_job_loss: bool


def after(node: Node, request: Request) -> Node:
    if node.flags and not node.reason.startswith(request.if_reason or ""):
        return node
    if request.state == "resume":
        return Node(set(), "")
    # Slurm takes each of DRAIN and FAIL to replace the other.
    kept = node.flags if request.state == "down" else node.flags & {"DOWN"}
    added = {"DRAIN"} if request.state == "down" and not node.flags else set()
    return Node(kept | added | {request.state.upper()}, (request.reason or "").strip())


def set_state(request: Request, check_mode: bool, result: Dict[str, Any]) -> None:
    """Fills in `result` as it goes, so that a failure can say what was done."""
    _check(request)
    nodes = _chosen(request.nodes)
    wanted = {name: after(node, request) for name, node in nodes.items()}
    changing = [name for name, node in nodes.items() if wanted[name] != node]
    spares_jobs = request.state == "down" and not request.allow_job_loss
    if spares_jobs and not request.wait:
        _await_idle(changing, 0, "Nothing was changed.")
    result.update(nodes=fold(changing), diff={"before": _text(nodes, changing), "after": _text(wanted, changing)})
    if changing and not check_mode:
        if request.state == "down":
            # Drained first, so that no job starts meanwhile, and so that a reconfigure does not bring the node back.
            _update([name for name in changing if not nodes[name].flags], "drain", request.reason)
            result["changed"] = True
            if spares_jobs:
                _await_idle(changing, request.wait, "The nodes are drained, but not down.")
        _update(changing, request.state, request.reason)
    result["changed"] = bool(changing)
    if request.wait and request.state in ("drain", "fail") and not check_mode:
        _await_idle(list(nodes), request.wait, f"The nodes take no new jobs, but are busy after {request.wait} s.")


def _check(request: Request) -> None:
    reason = (request.reason or "").strip()
    if request.state not in (*OUT_OF_SERVICE, "resume"):
        raise HostError(f"state is {request.state!r}; make it {', '.join(OUT_OF_SERVICE)} or resume.")
    if request.state in OUT_OF_SERVICE and not reason:
        raise HostError(f"state is {request.state}, which needs a `reason`; add one.")
    if len(reason) > _LONGEST_REASON or re.search(r"[\x00-\x1f]", reason):
        raise HostError(f"reason is {reason[:80]!r}; make it one line of up to {_LONGEST_REASON} characters.")
    if request.wait < 0:
        raise HostError(f"wait is {request.wait}; make it a number of seconds.")


def _chosen(hostlists: List[str]) -> Dict[str, Node]:
    listed = parse_nodes(must(["scontrol", "--all", "--oneliner", "show", "nodes"], timeout=120))
    try:
        # Ansible splits a text at each comma, those in n[1,3] included.
        names = expand(",".join(hostlists)) if hostlists else []
    except HostlistError as error:
        raise HostError(f"nodes: {error}") from error
    names = list(listed) if [name.upper() for name in names] == ["ALL"] else names
    unknown = [name for name in names if name not in listed]
    if unknown:
        raise HostError(f"nodes names {fold(unknown)}, which Slurm does not know; it has {fold(listed)[:200]}.")
    return {
        name: Node(set(re.findall("[A-Z_]+", listed[name]["state"])) & _FLAGS, listed[name]["reason"]) for name in names
    }


def _update(names: List[str], state: str, reason: Optional[str]) -> None:
    # scontrol takes one quote off each end.
    why = [f'Reason="{(reason or "").strip()}"'] if state in OUT_OF_SERVICE else []
    for hostlist in as_arguments(names):
        must(["scontrol", "update", "NodeName=" + hostlist, "State=" + state, *why], timeout=120)


def _await_idle(names: List[str], seconds: int, heading: str) -> None:
    deadline = time.monotonic() + seconds
    argv = ["squeue", "--all", "--noheader", "--states=R,S,CF,ST,CG", "--format=  %i (%u) on %N", "--nodelist"]
    hostlists = as_arguments(names)
    while hostlists:
        listing = "".join(must([*argv, hostlist], timeout=120) for hostlist in hostlists)
        jobs = list(dict.fromkeys(listing.splitlines()))
        if not jobs:
            return
        if time.monotonic() >= deadline:
            mend = "Give them time with `wait`, or end them with `state: down` and `allow_job_loss: true`."
            raise HostError("\n".join([f"{heading} Jobs on them: {len(jobs)}", *jobs[:_MOST_JOBS_SHOWN], mend]))
        time.sleep(_POLL_SECONDS)


def _text(nodes: Dict[str, Node], names: List[str]) -> str:
    alike: Dict[str, List[str]] = {}
    for name in names:
        alike.setdefault(str(nodes[name]), []).append(name)
    return "".join(f"{fold(group)} {state}\n" for state, group in alike.items())
