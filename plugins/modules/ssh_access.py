#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Switch pam_slurm_adopt on or off for sshd."""

DOCUMENTATION = r"""
module: ssh_access
short_description: Switch pam_slurm_adopt on or off for sshd
description:
  - Edits C(/etc/pam.d/sshd). The host puts the previous file back by itself, unless a new login confirms the change.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: Whether to make the change, to confirm it or to take it back.
    type: str
    choices: [change, confirm, undo]
    default: change
  request:
    description: The administrators and the module's options. Without it, the module is switched off.
    type: dict
  node:
    description: The name of this node, whose jobs must all have an extern step first.
    type: str
  seconds:
    description: How long the host waits to be confirmed.
    type: int
    default: 120
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._access import trial
from ..module_utils._access.change import change, preview
from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive


def _run(params: Dict[str, Any], check_mode: bool) -> Dict[str, Any]:
    if check_mode:
        return preview(params["request"])
    with exclusive():
        if params["step"] == "change":
            return change(params["request"], params["node"], params["seconds"])
        if params["step"] == "confirm":
            trial.confirm()
        else:
            trial.undo()
    return {"changed": True}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": ["change", "confirm", "undo"], "default": "change"},
            "request": {"type": "dict"},
            "node": {"type": "str"},
            "seconds": {"type": "int", "default": 120},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: _run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
