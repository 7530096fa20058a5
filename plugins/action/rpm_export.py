# GNU General Public License v3.0 or later (see LICENSE)
"""Bring the builds that hosts are about to install from a builder to the control node."""

import posixpath
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError

from ..plugin_utils._ansible import Step, plain
from ..plugin_utils._deliveries import Delivery, record, undelivered
from ..plugin_utils._remote import execute
from ..plugin_utils._run import Run


class ActionModule(Step):
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        builder = str(self._task.delegate_to)
        for order in undelivered(run):
            try:
                arguments = {"directory": run.get("settings").builders[builder], **order._asdict()}
                result = plain(execute(self, "rpm_export", arguments))
                if result.get("failed"):
                    delivery = Delivery(problem=f"{builder}: {result['msg']}")
                else:
                    delivery = Delivery(self._fetch(result["repository"], result["files"]))
            except AnsibleError as error:
                delivery = Delivery(problem=f"{builder}: {str(error).strip()}")
            record(run, order, delivery)
        return {}

    def _fetch(self, repository: str, names: list[str]) -> str:
        folder = Path(tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP))
        with tarfile.open(folder / "rpms.tar", "w") as bundle:
            for name in names:
                self._connection.fetch_file(posixpath.join(repository, name), str(folder / "file"))
                bundle.add(folder / "file", name)
        return str(folder / "rpms.tar")
