"""Say how the run went, and fail it if it went wrong."""

from typing import Any

from ansible import constants

from ..plugin_utils._ansible import Step, display, fail, warn
from ..plugin_utils._progress import Progress
from ..plugin_utils._report import report
from ..plugin_utils._retirement.words import with_retirement
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        progress = Progress(run)
        result = with_retirement(report(progress), progress)
        if result.status:
            display.display("\n".join([*result.status, ""]) + "\n")
        warn(result.warnings)
        for line in result.summary:
            display.display(line, color=constants.COLOR_OK)
        return fail(result.failure) if result.failure else {"msg": result.summary, "notes": result.warnings}
