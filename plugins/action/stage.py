"""Do one host's part in a stage, and record how it went."""

import time
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..plugin_utils._ansible import Step, plain
from ..plugin_utils._calls import calls_for
from ..plugin_utils._parts import Call
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._remote import execute, upload
from ..plugin_utils._run import DONE, FAILED, STARTED, UNREACHABLE, Outcome, Run


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        stage, host = str(self._task.args["name"]), str(self._task.delegate_to or self.variables["inventory_hostname"])
        run.note(stage, host, Outcome(STARTED))
        try:
            calls = calls_for(run, stage, host, bool(self._task.diff))
        except Refusal as refusal:
            run.note(stage, host, Outcome(FAILED, str(refusal)))
            return {"failed": True, "msg": str(refusal)}
        # In check mode, a change that has no diff to show makes no call.
        shown: dict[str, Any] = {"changed": not calls}
        results = []
        try:
            for call in calls:
                result = self._call(call, run)
                if result.get("failed"):
                    message = "\n".join(str(result[key]).strip() for key in ("msg", "module_stderr") if result.get(key))
                    run.note(stage, host, Outcome(FAILED, message))
                    return {"failed": True, "msg": message}
                shown.update({key: result.pop(key) for key in ("changed", "diff", "ansible_facts") if result.get(key)})
                results.append(result)
        except AnsibleConnectionFailure as error:
            run.note(stage, host, Outcome(UNREACHABLE, str(error).strip()))
            return {"unreachable": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        run.note(stage, host, Outcome(DONE, "", results))
        return shown

    def _call(self, call: Call, run: Run) -> dict[str, Any]:
        arguments = dict(call.arguments)
        if call.secrets:
            registered = self.variables["hostvars"].raw_get(run.get("secrets_host"))["__slurm_secrets"]
            fetched = (plain(result.get("secrets") or {}) for result in registered["results"])
            arguments["secrets"] = {name: found[name] for found in fetched for name in found if name in call.secrets}
        arguments.update({name: upload(self, path, name) for name, path in (call.uploads or {}).items()})
        before = time.time()
        result = execute(self, call.module, arguments)
        if result.get("failed"):
            return dict(result)
        result = plain({key: value for key, value in result.items() if key != "invocation"})
        if "time" in (survey := result.get("survey") or {}):
            survey["clock_offset"] = (survey["time"] - time.time(), survey["time"] - before)
        return dict(result)
