"""The stages of a rotation. munge's key goes arm, commit, catch_up; the others go arm, then round by round."""

from typing import Any

from ...module_utils._rotation.rounds import ACCEPT, FORGET, SIGN
from .._calls import calls_for
from .._operations import failures, is_done, lock_hosts
from .._parts import Call
from .._progress import Progress
from .._run import DONE, Run
from .planning import Rotation

_ROUNDS = {"accept": ACCEPT, "sign": SIGN, "forget": FORGET}
# In each round the controller in charge comes last, since its reconfigure reaches every node.
_ROUND_STAGES = [name + suffix for name in _ROUNDS for suffix in ("", "_lead")]
PREPARING = ["lock", "key", "begin", "arm"]
CHANGING = ["commit", "catch_up", *_ROUND_STAGES, "verify"]
_VERIFY_SECONDS = 30
_NODES_PER_FURTHER_SECOND = 50


def hosts(progress: Progress, stage: str) -> list[str]:
    run, lead = progress.run, [progress.controller]
    rotation: Rotation | None = run.get("rotation")
    if not rotation or progress.check_mode:
        return []
    everyone = list(rotation.roles)
    if stage in ("lock", "unlock"):
        return lock_hosts(run, "rotation", stage)
    if stage in ("end", "end_lead"):
        # While another controller still has the note, a further run needs the lead's copy of the key.
        ends = run.outcomes("rotation.end")
        if not may_end(run) or any(rotation.roles[host] and ends[host].status != DONE for host in ends):
            return []
        return [host for host in run.hosts_of("rotation.arm") if host not in lead] if stage == "end" else lead
    order = [*PREPARING, *CHANGING]
    if troubles(run, order[: order.index(stage)]):
        return []
    if stage == "commit":
        return lead if rotation.orders and not has_begun(run) else []
    if stage == "catch_up":
        return everyone if rotation.orders else []
    if stage in _ROUND_STAGES:
        if rotation.orders or (rotation.name == "jwt_key" and not stage.startswith("forget")):
            return []
        return lead if stage.endswith("_lead") else [host for host in everyone if host not in lead]
    return everyone if stage == "arm" else lead


def calls(progress: Progress, stage: str, host: str) -> list[Call]:
    run = progress.run
    rotation: Rotation = run.get("rotation" if stage == "verify" else "rotation-brief")
    if stage in ("lock", "unlock"):
        return calls_for(run, stage, host, False)
    name, role = rotation.name, rotation.roles.get(host, "")
    if stage == "begin":
        return [_step("begin", name=name)._replace(secrets=(name,))]
    if stage == "arm":
        orders = None if has_begun(run) else rotation.orders
        return [_step("arm", name=name, role=role, orders=orders)._replace(secrets=(name,))]
    if stage == "commit":
        return [_step("commit", orders=rotation.orders)]
    if stage == "catch_up":
        return [_step("catch_up", role=role)]
    if stage in _ROUND_STAGES:
        number = _ROUNDS[stage.removesuffix("_lead")]
        return [_step("advance", name=name, number=number, role=role, reexecutes=rotation.reexecutes)]
    if stage == "verify":
        caught_up = run.outcomes("rotation.catch_up")
        arguments = {
            "expected": dict.fromkeys(rotation.expected),
            "credentials": {host: outcome.results[0]["credential"] for host, outcome in caught_up.items()},
            "patience": _VERIFY_SECONDS + len(rotation.expected) / _NODES_PER_FURTHER_SECOND,
        }
        return [Call("cluster_verify", arguments)]
    return [_step("end")]


def troubles(run: Run, stages: list[str]) -> list[str]:
    return failures(run, *("rotation." + stage for stage in stages))


def has_begun(run: Run) -> bool:
    """Whether a killed run has put the new key to use. Its switch may have come after the survey."""
    begun = run.get("outcomes/rotation.begin", run.get("run")["controller"])
    return bool(run.get("rotation-brief").has_begun or (begun and begun.results and begun.results[0]["is_installed"]))


def is_called_off(run: Run) -> bool:
    """Whether it stopped before anything relied on the new key. Of a killed run's rounds, that is not known."""
    rotation: Rotation = run.get("rotation")
    may_be_used = has_begun(run) or (rotation.is_resumed and not (rotation.orders and is_done(run, "rotation.begin")))
    return bool(troubles(run, PREPARING)) and not may_be_used


def may_end(run: Run) -> bool:
    return is_done(run, "rotation.verify") or (is_called_off(run) and bool(run.hosts_of("rotation.begin")))


def _step(step: str, **arguments: Any) -> Call:
    return Call("key_rotate", {"step": step, "arguments": arguments})
