"""The variable slurm_ssh_adopt."""

from dataclasses import dataclass
from typing import Any

from .. import _input
from .._refusal import BadInput

VARIABLE = "slurm_ssh_adopt"
MOST_ADMINS = 100
_TRIAL_SECONDS = range(5, 3601)
_LEVELS = ("quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5")
_CHOICES = {
    "action_no_jobs": ("deny", "ignore"),
    "action_unknown": ("newest", "allow", "deny"),
    "action_adopt_failure": ("deny", "allow"),
    "action_generic_failure": ("deny", "ignore", "allow"),
    "log_level": _LEVELS,
}
# How each switch spells false and true.
_SWITCHES = {"disable_x11": ("0", "1"), "join_container": ("false", "true")}
# The module's own defaults let a user in, unconfined, whenever something goes wrong.
_DEFAULTS = {"action_adopt_failure": "deny", "action_generic_failure": "deny"}
# Directories have names such as "EXAMPLE\hpc admins". PAM gives # and brackets a meaning, and colons part a list.
_NAME = r"(?!\d+$)[^\s\x00-\x1f#:\[\]]+( [^\s\x00-\x1f#:\[\]]+)*(?<!\\)"


@dataclass(frozen=True)
class Access:
    admin_groups: list[str]
    admin_users: list[str]
    options: dict[str, str]
    on_shared_hosts: bool
    undo_after: int

    def covers(self, roles: frozenset[str]) -> bool:
        """Users must reach a login host with no job, and nobody expects a controller to be closed."""
        return "compute" in roles and (self.on_shared_hosts or roles.isdisjoint({"submit", "controller"}))

    def request(self, cgroups: bool) -> dict[str, Any]:
        # Without cgroups the module cannot tell which job is the newest, and would refuse whoever has two.
        options = _DEFAULTS | ({} if cgroups else {"action_unknown": "allow"}) | self.options
        return {"admin_groups": self.admin_groups, "admin_users": self.admin_users, "options": options}


def read_access(value: Any) -> Access | None:
    if not isinstance(value, dict):
        if not _input.boolean(value, VARIABLE):
            return None
        value = {}
    own = ["admin_groups", "admin_users", "on_shared_hosts", "undo_after"]
    fields = _input.record(value, VARIABLE, [*own, *_CHOICES, *_SWITCHES])
    seconds = _input.number(fields.get("undo_after", 120), VARIABLE + ".undo_after")
    if seconds not in _TRIAL_SECONDS:
        raise BadInput(f"{VARIABLE}.undo_after is {seconds}; make it {_TRIAL_SECONDS[0]} to {_TRIAL_SECONDS[-1]} s.")
    return Access(
        admin_groups=_names(fields.get("admin_groups"), VARIABLE + ".admin_groups"),
        admin_users=_names(fields.get("admin_users"), VARIABLE + ".admin_users"),
        options={key: _option(key, item) for key, item in fields.items() if key not in own},
        on_shared_hosts=_input.boolean(fields.get("on_shared_hosts", False), VARIABLE + ".on_shared_hosts"),
        undo_after=seconds,
    )


def _names(value: Any, where: str) -> list[str]:
    items = _input.sequence(value, where)
    if len(items) > MOST_ADMINS:
        raise BadInput(f"{where} has {len(items)} names, but at most {MOST_ADMINS} fit; put them in one group.")
    return sorted({_input.text(*item, _NAME, "one name, not a number, without # : [ or ]") for item in items})


def _option(key: str, value: Any) -> str:
    where = f"{VARIABLE}.{key}"
    if key in _SWITCHES:
        return _SWITCHES[key][_input.boolean(value, where)]
    return _input.text(value, where, "(?i)" + "|".join(_CHOICES[key]), "one of " + ", ".join(_CHOICES[key])).lower()
