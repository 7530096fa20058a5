# GNU General Public License v3.0 or later (see LICENSE)
"""Check `slurm_build`, send the builder what it lacks, and follow the build."""

import json
import os
import time
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._build.request import encode
from ..plugin_utils._build_settings import Settings, SettingsError, read_settings

_RECONNECT_SECONDS = 600
_RECONNECT_PAUSE = 5


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"build"})

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self._variables = task_vars
        folders = [folder for folder in (task_vars.get("inventory_dir"), os.getcwd()) if folder]
        try:
            # Through JSON, which leaves plain types behind and decrypts what is vaulted.
            settings = read_settings(json.loads(json.dumps(self._task.args.get("build"), default=str)), folders)
        except SettingsError as error:
            return {"failed": True, "msg": str(error)}
        self._request = encode(settings.request)
        try:
            return self._build(settings)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _build(self, settings: Settings) -> dict[str, Any]:
        result = self._call("look")
        if result.get("state") not in ("absent", "running"):
            return result
        if self._task.check_mode:
            self._say("the RPMs would be built" if result["state"] == "absent" else f"building, {result['progress']}")
            return {"changed": True}
        if result["state"] == "absent":
            uploads = {sha256: self._upload(settings.local_files[sha256], sha256) for sha256 in result["upload"]}
            result = self._call("start", uploads=uploads, **self._signing(settings))
        while result.get("state") == "running":
            self._say(result["progress"])
            result = self._follow()
        if result.get("state") == "built":
            self._say(f"published Slurm {result['slurm']} in {result['repository']}")
            result["changed"] = True
        return result

    def _follow(self) -> dict[str, Any]:
        deadline = time.monotonic() + _RECONNECT_SECONDS
        while True:
            try:
                return self._call("follow")
            except AnsibleConnectionFailure as error:
                if time.monotonic() > deadline:
                    raise AnsibleConnectionFailure(f"{error}\nThe build goes on. Run again to pick it up.") from error
                self._say("the connection dropped; the build goes on, reconnecting")
                time.sleep(_RECONNECT_PAUSE)

    def _call(self, step: str, **arguments: Any) -> dict[str, Any]:
        arguments = {"request": self._request, "step": step, **arguments}
        return dict(self._execute_module("hpcops.slurm.rpm_build", arguments, task_vars=self._variables))

    def _upload(self, path: str, name: str) -> str:
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        remote = str(self._connection._shell.join_path(folder, name))
        self._transfer_file(path, remote)
        self._fixup_perms2((folder, remote), execute=False)
        return remote

    def _signing(self, settings: Settings) -> dict[str, Any]:
        if not settings.signing_key:
            return {}
        decrypted = self._loader.get_real_file(settings.signing_key)
        try:
            key = Path(decrypted).read_text(encoding="utf-8-sig", errors="replace")
        finally:
            self._loader.cleanup_tmp_file(decrypted)
        return {"signing_key": key or "\n", "signing_passphrase": settings.signing_passphrase}

    def _say(self, text: str) -> None:
        Display().display(f"{self._variables['inventory_hostname']}: {text}")
