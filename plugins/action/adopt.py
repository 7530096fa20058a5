"""The steps of adopt: read a host, find the others, and write the inventory."""

from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..plugin_utils._adoption import steps
from ..plugin_utils._ansible import Step, Variables, display, fail, plain
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._remote import execute
from ..plugin_utils._run import DONE, FAILED, UNREACHABLE, Outcome, Run


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        step, host = self._task.args["step"], str(self.variables["inventory_hostname"])
        try:
            if step == "begin":
                steps.begin(run, Variables(self), host)
            elif step == "read":
                return self._read_host(run, host)
            elif step == "find":
                return {"hosts": steps.find(run)}
            else:
                lines, written = steps.finish(run, bool(self._task.check_mode))
                display.display("\n".join(lines))
                return {"changed": bool(written)}
        except Refusal as refusal:
            return fail(["Nothing was changed.", str(refusal)])
        return {}

    def _read_host(self, run: Run, host: str) -> dict[str, Any]:
        """A host that cannot be read stops nothing: the report names it."""
        local = {"is_local": self._connection.transport == "local"}
        try:
            result = execute(self, "adopt_read", {"slurm_conf": run.get("options").slurm_conf})
        except AnsibleConnectionFailure as error:
            outcome = Outcome(UNREACHABLE, str(error).strip())
        else:
            failure = Outcome(FAILED, str(result.get("msg")))
            outcome = failure if result.get("failed") else Outcome(DONE, "", [plain(result["reading"]) | local])
            self._remove_tmp_path(self._connection._shell.tmpdir)
        run.note(steps.READ, host, outcome)
        return {} if outcome.status == DONE else {"skipped": True, "msg": outcome.message}
