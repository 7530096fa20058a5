"""What the settings name that the hosts must have."""

from typing import Iterator, NamedTuple, Tuple

from .gres import detectors
from .model import ERROR, WARNING, Document, Finding, Setting
from .plugins import BOTH, COMPUTE, CONTROLLER, named_plugins
from .values import bad_value
from .vocabulary import plugins

_PROGRAMS = {
    "Epilog": COMPUTE,
    "EpilogSlurmctld": CONTROLLER,
    "HealthCheckProgram": COMPUTE,
    "JobCompPassScript": CONTROLLER,
    "MailProg": CONTROLLER,
    "Prolog": COMPUTE,
    "PrologSlurmctld": CONTROLLER,
    "RebootProgram": COMPUTE,
    "ResumeFailProgram": CONTROLLER,
    "ResumeProgram": CONTROLLER,
    "ResvEpilog": CONTROLLER,
    "ResvProlog": CONTROLLER,
    "SlurmctldPrimaryOffProg": CONTROLLER,
    "SlurmctldPrimaryOnProg": CONTROLLER,
    "SrunEpilog": COMPUTE,
    "SrunProlog": COMPUTE,
    "SuspendProgram": CONTROLLER,
    "TaskEpilog": COMPUTE,
    "TaskProlog": COMPUTE,
    "UnkillableStepProgram": COMPUTE,
}
# A bare Prolog is looked for beside slurm.conf, and the others may name a PowerAction.
_BARE_SINCE = {
    **dict.fromkeys(("Prolog", "Epilog"), "23.11"),
    **dict.fromkeys(("RebootProgram", "ResumeProgram", "SuspendProgram"), "26.05"),
}


class Need(NamedTuple):
    kind: str  # plugin, program, user or group
    name: str
    role: str  # controller or compute
    key: str
    file: str
    line: int


def needs_of(document: Document) -> Iterator[Need]:
    if document.kind == "slurmdbd.conf":
        return
    for plugin in named_plugins(document):
        yield from _for(plugin.roles, "plugin", plugin.name.replace("/", "_"), plugin.setting)
    for setting in detectors(document):
        if plugins("gpu").get(setting.value, document.release):
            yield from _for(COMPUTE, "plugin", "gpu_" + setting.value.lower(), setting)
    for setting, roles in _programs(document):
        # RebootProgram alone is a command line.
        path = setting.value.partition(" ")[0] if setting.key == "RebootProgram" else setting.value
        if path.startswith("/"):
            yield from _for(roles, "program", path, setting)
    for key in ("SlurmUser", "SlurmdUser"):
        if key in document.settings:
            yield from _for(BOTH, "user", document.value(key), document.settings[key])
    for record in document.lines("PartitionName"):
        if record.value("AllowGroups", "ALL").upper() != "ALL":
            for group in record.options["AllowGroups"].items:
                yield from _for(CONTROLLER, "group", group, record.options["AllowGroups"])


def check_programs(conf: Document) -> Iterator[Finding]:
    for setting, __ in _programs(conf):
        may_be_bare = setting.key in _BARE_SINCE and conf.release >= _BARE_SINCE[setting.key]
        if setting.value and not setting.value.startswith("/") and not may_be_bare:
            fatal = setting.key.endswith("Slurmctld") and conf.release >= "23.11"
            yield bad_value(setting, "an absolute path", ERROR if fatal else WARNING)


def _programs(document: Document) -> Iterator[Tuple[Setting, Tuple[str, ...]]]:
    roles = dict(_PROGRAMS)
    if "reboot_from_controller" in document.words("SlurmctldParameters"):
        roles["RebootProgram"] = CONTROLLER
    if document.value("JobCompType") == "jobcomp/script":
        roles["JobCompLoc"] = CONTROLLER
    for setting, __, __ in document.written:
        if setting.key in roles:
            yield setting, roles[setting.key]


def _for(roles: Tuple[str, ...], kind: str, name: str, setting: Setting) -> Iterator[Need]:
    return (Need(kind, name, role, setting.key, setting.file, setting.line) for role in roles)
