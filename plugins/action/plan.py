"""The steps of planning: model the cluster, take each role's declaration, compare."""

from typing import Any

from ..plugin_utils import _planning
from ..plugin_utils._ansible import Step, display
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        try:
            if self._task.args["step"] == "model":
                return {"refused": False, **_planning.model(run)}
            if (summary := _planning.plan(run)) and not self.variables.get("__slurm_plan_quietly"):
                display.display("\n".join(summary))
        except Refusal as refusal:
            # The lock may be held by now, so the run goes on to its end and fails there.
            run.put("refusal", str(refusal))
            return {"refused": True}
        return {}
