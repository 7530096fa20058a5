"""Bring the munge key into memory. The task must have no_log, or -vvv would show it."""

import base64
import os
from typing import Any

from ..module_utils._layout import MUNGE_KEY, digest
from ..plugin_utils._ansible import Step, Variables
from ..plugin_utils._run import DONE, FAILED, Outcome, Run
from ..plugin_utils._settings import supplied_munge_key

_NEW_KEY_BYTES = 128


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        source, host = run.get("cluster").key, str(self.variables["inventory_hostname"])
        run.note(
            "secrets", source.host or host, Outcome(FAILED, "the munge key could not be read, or has just changed")
        )
        if source.host:
            key = base64.b64decode(
                self._execute_module("ansible.legacy.slurp", {"src": MUNGE_KEY}, task_vars=self.variables)["content"]
            )
        else:
            key = supplied_munge_key(Variables(self), run.get("run")["controller"], self.files()) or os.urandom(
                _NEW_KEY_BYTES
            )
        if source.digest in (None, digest(key)):
            run.put("secrets_host", host)
            run.note("secrets", source.host or host, Outcome(DONE))
        return {"secrets": {"munge_key": base64.b64encode(key).decode()}}
