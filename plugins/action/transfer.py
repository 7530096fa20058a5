"""A stage whose modules hand over files. They go by the connection's own copy, never through memory or a result."""

from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..plugin_utils._backup import archive
from ..plugin_utils._backup.workplace import workplace
from ..plugin_utils._parts import Call
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._run import Run
from .stage import ActionModule as Stage


class ActionModule(Stage):
    def _call(self, call: Call, run: Run) -> dict[str, Any]:
        login_uid = self._low_level_execute_command("id -u", sudoable=False)["stdout"].split()[-1]
        result = super()._call(call._replace(arguments=call.arguments | {"login_uid": login_uid}), run)
        try:
            folder = workplace(run.get("backup-options").folder, run.get("run")["holder"]["pid"])
            for name, remote in result.get("fetch", {}).items():
                self._connection.fetch_file(remote, str(folder / name))
            for name, remote in result.get("send", {}).items():
                archive.extract(run.get("restore").path, name, folder / name)
                self._connection.put_file(str(folder / name), remote)
                (folder / name).unlink()
        except AnsibleConnectionFailure:
            raise
        except (AnsibleError, OSError, Refusal) as error:
            return {"failed": True, "msg": str(error)}
        return result
