# GNU General Public License v3.0 or later (see LICENSE)
"""Check `slurm_build`, send the builder what it lacks, and follow the build."""

import time
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._build.request import encode
from ..plugin_utils._ansible import Step, display, fail, plain
from ..plugin_utils._build_settings import BuildSettings, read_build
from ..plugin_utils._refusal import BadInput
from ..plugin_utils._remote import execute, upload
from ..plugin_utils._run import Run

_RECONNECT_SECONDS = 600
_RECONNECT_PAUSE = 5


class ActionModule(Step):
    _VALID_ARGS = frozenset({"build"})
    _requires_connection = True

    def step(self, run: Run) -> dict[str, Any]:
        try:
            settings = read_build(plain(self._task.args.get("build")), self.files())
        except BadInput as error:
            return fail(["Nothing was built.", str(error)])
        self._arguments = {"request": encode(settings.request), "hidden": settings.url_queries}
        try:
            result = self._build(settings)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        # An error of Ansible's own keeps its details.
        return fail(result["msg"].splitlines()) if result.get("failed") and "module_stderr" not in result else result

    def _build(self, settings: BuildSettings) -> dict[str, Any]:
        result = self._call("look")
        if result.get("state") not in ("absent", "running"):
            return result
        if self._task.check_mode:
            self._say("the RPMs would be built" if result["state"] == "absent" else f"building, {result['progress']}")
            return {"changed": True}
        if result["state"] == "absent":
            uploads = {sha256: upload(self, settings.local_files[sha256], sha256) for sha256 in result["upload"]}
            secrets = {"signing_key": settings.signing_key, "signing_passphrase": settings.signing_passphrase}
            result = self._call("start", uploads=uploads, **secrets)
        while result.get("state") == "running":
            self._say(result["progress"])
            result = self._follow()
        if result.get("state") == "built":
            self._say(f"published Slurm {result['slurm']} in {result['repository']}; hosts keep the Slurm they have")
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
        return execute(self, "rpm_build", {**self._arguments, "step": step, **arguments})

    def _say(self, text: str) -> None:
        display.display(f"{self.variables['inventory_hostname']}: {text}")
