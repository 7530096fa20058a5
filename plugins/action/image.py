"""The first and the last step of preparing images."""

from typing import Any

from ansible import constants

from ..plugin_utils._ansible import Step, Variables, display, fail, warn
from ..plugin_utils._image.report import report
from ..plugin_utils._image.settings import GROUP, read_images
from ..plugin_utils._progress import Progress
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        return self._begin(run) if self._task.args["step"] == "read" else _report(run)

    def _begin(self, run: Run) -> dict[str, Any]:
        try:
            images = read_images(Variables(self), run.get("settings"))
        except Refusal as refusal:
            return fail(["Nothing was changed.", str(refusal)])
        if images.keys().isdisjoint(self.variables["ansible_play_hosts_all"]):
            return fail(["Nothing was changed.", f"--limit leaves out every host of {GROUP}."])
        run.put("images", images)
        return {}


def _report(run: Run) -> dict[str, Any]:
    result = report(Progress(run))
    warn(result.warnings)
    for line in result.summary:
        display.display(line, color=constants.COLOR_OK)
    return fail(result.failure) if result.failure else {}
