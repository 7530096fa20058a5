"""Take one role's declaration."""

from typing import Any

from ..plugin_utils._ansible import Step, plain
from ..plugin_utils._planning import declare
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        declare(run, plain(self._task.args), str(self.variables["ansible_role_name"]))
        return {}
