"""Bring a rotation's new key into memory. The task must have no_log, or -vvv would show it."""

import base64
from typing import Any

from ..module_utils._layout import digest
from ..module_utils._rotation.keys import NEW_KEY
from ..plugin_utils._ansible import Step, Variables
from ..plugin_utils._run import DONE, FAILED, Outcome, Run
from ..plugin_utils._secrets import new_secret, supplied_secret


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        rotation, host = run.get("rotation"), str(self.variables["inventory_hostname"])
        run.note("rotation.key", host, Outcome(FAILED, "the new key could not be read, or has just changed"))
        if rotation.is_resumed:
            read = self._execute_module("ansible.legacy.slurp", {"src": NEW_KEY}, task_vars=self.variables)
            key = base64.b64decode(read["content"])
        else:
            supplied = supplied_secret(rotation.name, Variables(self), run.get("run")["controllers"][0], self.files())
            key = supplied or new_secret(rotation.name)
        if rotation.digest in (None, digest(key)):
            run.put("secrets_host", host)
            run.note("rotation.key", host, Outcome(DONE))
        return {"secrets": {rotation.name: base64.b64encode(key).decode()}}
