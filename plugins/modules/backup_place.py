#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Put a backup in place on a host."""

DOCUMENTATION = r"""
module: backup_place
short_description: Put a backup in place on a host
description:
  - Looks for jobs since the backup, stops daemons, and replaces the state or leaves the dump to be loaded.
  - A step of the C(hpcops.slurm.restore) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do.
    type: str
    choices: [look, receive, check, stop, place_state, place_database, end]
    required: true
  arguments:
    description: What that step needs.
    type: dict
    required: true
  login_uid:
    description: The account that sends the parts.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: Run the playbook
  ansible.builtin.import_playbook: hpcops.slurm.restore
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backup import placing
from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive

_STEPS = ["look", "receive", "check", "stop", "place_state", "place_database", "end"]


def _run(step: str, arguments: Dict[str, Any], login_uid: int) -> Dict[str, Any]:
    if step == "look":
        return placing.look(**arguments)
    with exclusive():
        if step == "receive":
            return placing.receive(login_uid=login_uid, **arguments)
        return dict(getattr(placing, step)(**arguments))


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": _STEPS, "required": True},
            "arguments": {"type": "dict", "required": True},
            "login_uid": {"type": "int", "default": 0},
        },
        supports_check_mode=True,
    )
    if module.check_mode and module.params["step"] != "look":
        module.exit_json(changed=True)
    finish(module, lambda: _run(**module.params))


if __name__ == "__main__":
    main()
