"""The module calls that make up one host's part in a stage."""

from typing import Any

from ..module_utils._layout import SLURMDBD_CONF
from . import _lua_rehearsals, _spank_stages
from ._catch_up.stages import switch_calls
from ._deliveries import install_call
from ._inventory import PLAIN_NODE
from ._metrics_run import request_for
from ._parts import Call, part_of
from ._plan import held
from ._progress import Progress
from ._run import DONE, Run
from ._work import STAGES

_ROLLBACK_STEPS = {
    # slurmdbd must be back before the controller is.
    "restore": ["restore", "revive_database"],
    "restore_controller": ["restore", "revive"],
    "revive": ["revive"],
}
_PATIENCE_SECONDS = 30
_NODES_PER_FURTHER_SECOND = 50


def calls_for(run: Run, stage: str, host: str, diff_mode: bool) -> list[Call]:
    if "." in stage:
        part, own_name = part_of(stage)
        return part.calls(Progress(run), own_name, host)
    this = run.get("run")
    if stage in ("survey", "consult", "witness"):
        return [_survey(run, host, remembers=stage != "survey")]
    if stage == "install":
        if this["check_mode"]:
            return []
        arguments, uploads = install_call(run, host)
        return [*switch_calls(run, host), Call("host_install", arguments, uploads=uploads), _survey(run, host)]
    if stage == "compile":
        return [Call(_spank_stages.MODULE, _spank_stages.compile_arguments(run, host))]
    if stage == "plugin":
        return [] if this["check_mode"] else [Call(_spank_stages.MODULE, _spank_stages.place_arguments(run, host))]
    if stage == "rehearse":
        return _rehearsals(run, host)
    if stage in STAGES:
        return _apply(run, stage, host, this["check_mode"], diff_mode)
    if stage in _ROLLBACK_STEPS:
        work, change = run.get("calls/rollback", host), run.get("lock")["change"]
        return [Call("host_apply", {"work": work, "change": change, "steps": _ROLLBACK_STEPS[stage]})]
    if stage in ("verify", "reverify"):
        return [_verify(Progress(run), after_rollback=stage == "reverify")]
    if stage == "diagnose":
        (slurmd,) = (service for service in run.get("calls/rollback", host)["services"] if service["name"] == "slurmd")
        since = run.get("outcomes/survey", host).results[0]["survey"]["time"]
        return [Call("daemon_log", {"name": "slurmd", "log": slurmd["log"], "since": since})]
    if stage == "metrics":
        return [Call("metrics", {"request": request_for(run.get("settings"), host)})]
    if stage == "hold":
        return [
            Call("cluster_lock", {"holder": this["holder"], "hold": held(run.get("cluster"))}),
            _rehearsals(run, host)[0],
        ]
    if stage == "lock":
        take = {"change": run.get("lock")["change"], "surveyed_serial": run.get("lock")["serials"][host]}
        return [Call("cluster_lock", {"holder": this["holder"], "take": take})]
    return [Call("cluster_lock", {"holder": this["holder"], "release": True})]


def _roles(run: Run, host: str) -> frozenset[str]:
    return frozenset(run.get("roles").get(host, PLAIN_NODE))


def _survey(run: Run, host: str, remembers: bool = False) -> Call:
    roles = {role: role in _roles(run, host) for role in ("controller", "compute", "database")}
    asked = run.get("questions") | (run.get("questions for controllers") if roles["controller"] else {}) | roles
    is_server = roles["controller"] or roles["database"]
    return Call("controller_survey" if is_server or remembers else "host_survey", {"questions": asked})


def _rehearsals(run: Run, host: str) -> list[Call]:
    call, contents = run.get("calls/rehearse", host), run.get("contents")
    files = {path: contents[path] for path in call["writes"]} | dict.fromkeys(call["removals"])
    files |= run.get("settings").extras.stand_ins
    own = {"slurmdbd": {"config": SLURMDBD_CONF, "files": {SLURMDBD_CONF: contents.get(SLURMDBD_CONF)}}}
    calls = [
        Call("rehearse", {"daemon": daemon} | own.get(daemon, {"files": files, "node_name": call["node_name"]}))
        for daemon in call["daemons"]
    ]
    if "lua" in call:
        calls.append(Call(_lua_rehearsals.MODULE, _lua_rehearsals.arguments(run.get("settings"), call["lua"], files)))
    return calls


def _apply(run: Run, stage: str, host: str, check_mode: bool, diff_mode: bool) -> list[Call]:
    work, contents = run.get("calls/" + stage, host), run.get("contents")
    if check_mode and not (diff_mode and (work["remove"] or any(file["show"] for file in work["files"]))):
        return []
    for file in work["files"]:
        file.setdefault("content", contents.get(file["path"]))
    secrets = tuple(file["secret"] for file in work["files"] if file["secret"] and not check_mode)
    return [Call("host_apply", {"work": work, "change": run.get("lock")["change"]}, secrets)]


def _verify(progress: Progress, after_rollback: bool) -> Call:
    run, plan = progress.run, progress.plan
    arguments: dict[str, Any] = {"patience": _PATIENCE_SECONDS + len(plan.expected) / _NODES_PER_FURTHER_SECOND}
    arguments["patience"] += run.get("settings").extras.start_seconds
    if after_rollback:
        before, verified = run.get("surveys").live_nodes, run.outcomes("verify").get(progress.controller)
        faults = verified.results[0]["faults"] if verified and verified.status == DONE else {}
        worked = [node for node, (host, __) in plan.expected.items() if host in plan.healthy and node in before]
        arguments["expected"] = dict.fromkeys(worked)
        arguments["revive"] = [
            node for node in worked if "invalid" in faults.get(node, "") and not before[node]["reason"]
        ]
    else:
        arguments["expected"] = {
            node: old for node, (host, old) in plan.expected.items() if host not in progress.troubles
        }
        arguments["credentials"] = {
            host: outcome.results[0]["credential"]
            for stage in STAGES
            for host, outcome in run.outcomes(stage).items()
            if outcome.status == DONE and "credential" in outcome.results[0]
        }
    return Call("cluster_verify", arguments)
