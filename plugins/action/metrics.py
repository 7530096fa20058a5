"""The metrics role, when a playbook of the user's own lists it."""

from typing import Any

from ..plugin_utils._ansible import Step, fail, plain, warn
from ..plugin_utils._metrics import read_metrics, request
from ..plugin_utils._refusal import BadInput
from ..plugin_utils._run import Run


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        try:
            wanted = request(read_metrics(plain(self._task.args["settings"])))
        except BadInput as error:
            return fail(["Nothing was changed.", str(error)])
        try:
            result = self._execute_module("hpcops.slurm.metrics", {"request": wanted}, task_vars=self.variables)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        warn(result.get("notes", []))
        return dict(result)
