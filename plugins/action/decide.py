"""Take a step on the control node. The step "backup.begin" is `begin` of `_backup/steps.py`."""

from importlib import import_module
from typing import Any

from ansible import constants

from ..plugin_utils._ansible import Step, Variables, display, fail
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        part, __, name = str(self._task.args["name"]).partition(".")
        steps = import_module(f"..plugin_utils._{part}.steps", __package__)
        try:
            lines = getattr(steps, name)(run, Variables(self), self.files())
        except Refusal as refusal:
            return fail([str(refusal)])
        for line in lines:
            display.display(line, color=constants.COLOR_WARN if line.startswith("Warning") else constants.COLOR_OK)
        return {}
