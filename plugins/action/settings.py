"""Read and validate the variables, once for the whole run."""

import os
from typing import Any

from ..plugin_utils._ansible import Step, Variables, display, fail, warn
from ..plugin_utils._model import check_offline
from ..plugin_utils._planning import begin
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._run import Run
from ..plugin_utils._settings import read_settings

_HOSTS_PER_FORK = 4
_ENOUGH_FORKS = 50


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        try:
            settings = read_settings(Variables(self), self.files())
            if self._task.args.get("offline"):
                warn(check_offline(settings))
                display.display("The variables make a valid config.")
            else:
                _suggest_forks(len(settings.hosts), self.variables["ansible_forks"])
                # Tasks run in children of ansible-playbook.
                begin(run, settings, os.getppid(), bool(self._task.check_mode))
                run.put("retiring", bool(self.variables.get("__slurm_retiring")))
        except Refusal as refusal:
            return fail(["Nothing was changed.", str(refusal)])
        return {}


def _suggest_forks(hosts: int, forks: int) -> None:
    """A playbook cannot raise them itself."""
    if forks < _ENOUGH_FORKS and hosts > _HOSTS_PER_FORK * forks:
        display.display(f"Ansible works on {forks} of {hosts} hosts at a time; -f {_ENOUGH_FORKS} would be faster.")
