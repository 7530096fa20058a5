"""The steps of planning: model the cluster, take each role's declaration, compare."""

from typing import Any

from ..plugin_utils import _planning
from ..plugin_utils._ansible import Step, display
from ..plugin_utils._image import planning as image_planning
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        planning = image_planning if run.get("images") else _planning
        try:
            if self._task.args["step"] == "model":
                return {"refused": False, **planning.model(run)}
            if (summary := planning.plan(run)) and not self.variables.get("__slurm_plan_quietly"):
                display.display("\n".join(summary))
        except Refusal as refusal:
            # The lock may be held by now, so the run goes on to its end and fails there.
            run.put("refusal", str(refusal))
            return {"refused": True}
        return {}
