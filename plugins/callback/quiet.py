# GNU General Public License v3.0 or later (see LICENSE)
"""Leave out Ansible's own lines."""

DOCUMENTATION = r"""
name: quiet
type: stdout
short_description: Show only what this collection's playbooks say themselves
description:
  - Leaves out the headings, the line for each host and the recap, which on a large cluster bury a status.
  - A failure that ends the run is still shown.
author: hpcops.slurm maintainers (!UNKNOWN)
"""

from typing import Any

from ansible import constants
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "hpcops.slurm.quiet"

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not ignore_errors:
            self._display.display(str(result._result.get("msg")), color=constants.COLOR_ERROR, stderr=True)
