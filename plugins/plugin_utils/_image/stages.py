"""The hosts and calls of each stage of image.yml."""

from typing import TYPE_CHECKING, Any

from .. import _spank_stages, _spank_supply
from .._deliveries import install_call
from .._parts import Call
from .._run import Run
from .answers import need_for_controller, troubles

if TYPE_CHECKING:
    from .._progress import Progress

_MODULE = "image_host"


def hosts(progress: "Progress", stage: str) -> list[str]:
    run = progress.run
    planner = run.hosts_of("image.survey")[:1]
    if stage == "survey":
        return list(run.get("images", default={}))
    if stage == "planner":
        return planner
    if stage == "consult":
        return run.get("run")["controllers"] if need_for_controller(run) else []
    if progress.refusal or not planner:
        return []
    plan = progress.plan
    if stage == "apply":
        return [host for host in _sound(run, plan.calls[stage]) if host not in plan.calls["install"]]
    if progress.check_mode:
        return []
    if stage == "replan":
        return planner if run.hosts_of("image.install") else []
    if stage == "secrets":
        return planner if plan.secrets else []
    if stage == "key_sources":
        return sorted({progress.cluster.keys[name].host or planner[0] for name in plan.secrets})
    return _sound(run, plan.calls["plugin" if stage == "compile" else stage])


def calls(progress: "Progress", stage: str, host: str) -> list[Call]:
    run = progress.run
    survey = Call(_MODULE, {"questions": run.get("questions") | {"compute": False}})
    if stage == "survey":
        return [survey]
    if stage == "install":
        arguments, uploads = install_call(run, host)
        return [Call("host_install", arguments, uploads=uploads), survey]
    if stage == "apply":
        arguments = progress.plan.calls[stage][host]
        secrets = [file["secret"] for file in arguments["work"]["files"] if file["secret"] and not progress.check_mode]
        return [Call(_MODULE, arguments, tuple(secrets))]
    return [Call(_spank_stages.MODULE, _plugin_arguments(run, stage, host))]


def _sound(run: Run, planned: dict[str, Any]) -> list[str]:
    failed = troubles(run)
    return [host for host in planned if host not in failed]


def _plugin_arguments(run: Run, stage: str, host: str) -> dict[str, Any]:
    package, survey = run.get("settings").spank_lua.options.package, run.get("surveys").of[host]
    target = {"build": _spank_supply.key_of(survey, package), "path": survey["spank_lua"]["path"]}
    if stage == "compile":
        return target | {"sources": _spank_supply.sources(), "package": package}
    return target | {"supply": run.get("outcomes/image.compile", host).results[0]["supply"]}
