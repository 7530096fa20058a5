"""Drain the nodes that are to be retired, and wait for their jobs. The task runs on the controller."""

from typing import Any

from ..plugin_utils._ansible import Step, display, fail, plain
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._remote import execute
from ..plugin_utils._retirement.waiting import View, drain_and_wait, foresee
from ..plugin_utils._run import Run


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        if refusal := run.get("refusal"):
            return fail(["Nothing was changed.", refusal])
        settings = run.get("settings")
        # Those that Slurm does not have are retired already, or never joined.
        nodes = settings.retirement.leaving & set(run.get("surveys").live_nodes)
        if not nodes:
            return {}

        def watch(drain: bool, patience: float) -> View:
            result = execute(self, "nodes_drain", {"nodes": sorted(nodes), "drain": drain, "patience": patience})
            if result.get("failed"):
                raise Refusal(f"No node was retired: {result['msg']}")
            return dict(plain({key: result[key] for key in ("running", "waiting", "reservations", "emptied")}))

        try:
            if self._task.check_mode:
                display.display(foresee(nodes, settings.retire_wait, settings.consent, watch))
            else:
                drain_and_wait(nodes, settings.retire_wait, settings.consent, watch, display.display)
        except Refusal as error:
            return fail([str(error)])
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return {"changed": True}
