"""A stage whose change to sshd stands only if a new login works."""

from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..plugin_utils._access.stages import CONFIRM, UNDO
from ..plugin_utils._parts import Call
from ..plugin_utils._run import Run
from .stage import ActionModule as Stage

# Unlike `-o ControlPath`, this wins over whatever else is set, wherever it stands.
_UNSHARED = " -S none"


class ActionModule(Stage):
    def _call(self, call: Call, run: Run) -> dict[str, Any]:
        result = super()._call(call, run)
        if not result.get("on_trial") or not (problem := self._confirm(run)):
            return result
        if self._problem_with(UNDO, run):
            ending = f"The host puts the previous file back by itself within {call.arguments['seconds']} s."
        else:
            ending = "The previous file is back."
        return {"failed": True, "msg": f"a new login failed with pam_slurm_adopt on. {ending}\n  {problem}"}

    def _confirm(self, run: Run) -> str | None:
        """OpenSSH's shared connection stays open meanwhile, as the way back in."""
        connection = self._connection
        if connection.transport != "ssh":
            connection.close()
            return self._problem_with(CONFIRM, run)
        usual = connection.get_option("ssh_extra_args")
        connection.set_option("ssh_extra_args", (usual or "") + _UNSHARED)
        try:
            return self._problem_with(CONFIRM, run)
        finally:
            connection.set_option("ssh_extra_args", usual)

    def _problem_with(self, call: Call, run: Run) -> str | None:
        try:
            result = super()._call(call, run)
        except AnsibleConnectionFailure as error:
            return str(error).strip()
        return f"{result.get('msg')} {result.get('module_stderr', '')}".strip() if result.get("failed") else None
