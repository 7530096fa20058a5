"""The steps of an upgrade that the control node takes itself."""

import time
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure

from ..plugin_utils._ansible import Step, Variables, display, fail, plain, warn
from ..plugin_utils._catch_up import stages as catch_up
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._remote import execute
from ..plugin_utils._run import DONE, FAILED, STARTED, UNREACHABLE, Outcome, Run
from ..plugin_utils._upgrade import fetching, planning, progress
from ..plugin_utils._upgrade.report import report

# No connection stays silent for longer than this, however long the conversion takes.
_POLL_SECONDS = 60


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        step = str(self._task.args["step"])
        if step == "report":
            return self._report(run)
        if step.startswith("convert"):
            return {} if progress.troubles(run) else self._convert(run, "upgrade." + step)
        if step == "begin_batch":
            display.display(progress.begin_batch(run, plain(self.variables["ansible_play_batch"])))
        elif step == "end_batch":
            progress.end_batch(run)
        elif step == "ask_behind":
            catch_up.ask(run)
        elif step == "plan_behind":
            fetching.plan_plugin(run, list(fetching.fetched(run)))
        elif not progress.refusal(run):
            self._plan(run, step)
        return {}

    def _plan(self, run: Run, step: str) -> None:
        # A step that ends unexpectedly must stop the run too.
        run.put("refusal", "The planning ended unexpectedly; see its output above.")
        try:
            if step == "scope":
                planning.scope(run, Variables(self))
            elif step == "check":
                planning.check(run)
            elif summary := planning.decide(run, Variables(self)):
                display.display("\n".join(summary))
            run.put("refusal", None)
        except Refusal as refusal:
            # The lock may be held by now, so the run goes on to its end and fails there.
            run.put("refusal", str(refusal))

    def _convert(self, run: Run, stage: str) -> dict[str, Any]:
        host, began = str(self.variables["inventory_hostname"]), time.monotonic()
        run.note(stage, host, Outcome(STARTED))
        try:
            while True:
                result = execute(self, "upgrade_host", {"step": "convert", "details": {"seconds": _POLL_SECONDS}})
                if result.get("failed") or result["is_up"]:
                    break
                display.display(f"{host}: slurmdbd has been converting for {(time.monotonic() - began) / 60:.0f} min.")
        except AnsibleConnectionFailure as error:
            run.note(stage, host, Outcome(UNREACHABLE, str(error).strip()))
            return {"unreachable": True, "msg": str(error)}
        if result.get("failed"):
            run.note(stage, host, Outcome(FAILED, str(result.get("msg"))))
            return {"failed": True, "msg": result.get("msg")}
        run.note(stage, host, Outcome(DONE, ""))
        return {"changed": True}

    def _report(self, run: Run) -> dict[str, Any]:
        result = report(run)
        warn(result.warnings)
        for line in result.summary:
            display.display(line, color=constants.COLOR_OK)
        return fail(result.failure) if result.failure else {"msg": result.summary, "notes": result.warnings}
