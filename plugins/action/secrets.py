"""Bring secrets into memory. The task must have no_log, or -vvv would show them."""

import base64
from typing import Any

from ..module_utils._client import values_in
from ..module_utils._database import password_line
from ..module_utils._layout import SLURMDBD_CONF, digest
from ..plugin_utils._ansible import Step, Variables
from ..plugin_utils._identity import KeySource
from ..plugin_utils._run import DONE, FAILED, Outcome, Run
from ..plugin_utils._secrets import TITLES, new_secret, supplied_secret


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        """Fetch those that the host delegated to has. The planner's own turn also brings those that none has."""
        planner = str(self.variables["inventory_hostname"])
        host, keys, found = str(self._task.delegate_to or planner), run.get("cluster").keys, {}
        for name in (name for name in run.get("plan").secrets if (keys[name].host or planner) == host):
            title = TITLES.get(name, "file " + name)
            run.note("secrets", host, Outcome(FAILED, f"the {title} could not be read, or has just changed"))
            secret = self._fetch(name, keys[name], run)
            if keys[name].digest not in (None, digest(secret)):
                return {"secrets": {}}
            found[name] = base64.b64encode(secret).decode()
        run.put("secrets_host", planner)
        run.note("secrets", host, Outcome(DONE))
        return {"secrets": found}

    def _fetch(self, name: str, source: KeySource, run: Run) -> bytes:
        if not source.host:
            controller = run.get("run")["controllers"][0]
            return supplied_secret(name, Variables(self), controller, self.files()) or new_secret(name)
        read = self._execute_module("ansible.legacy.slurp", {"src": source.path}, task_vars=self.variables)
        content = base64.b64decode(read["content"])
        if source.path == SLURMDBD_CONF:
            return password_line(values_in(content.decode(errors="replace"))("StoragePass")[-1])
        return content
