#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Do a controller's bookkeeping for an upgrade."""

DOCUMENTATION = r"""
module: upgrade_cluster
short_description: Do a controller's bookkeeping for an upgrade
description:
  - Writes the journal, changes the time-outs, and keeps new jobs off nodes until their new slurmd has registered.
  - A step of the C(hpcops.slurm.upgrade) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do.
    type: str
    required: true
    choices: [journal, timeouts, hold, admit]
  details:
    description: What the step needs to know.
    type: dict
    default: {}
  holder:
    description: The run that must still hold this controller's lock.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Upgrade the cluster
  ansible.builtin.import_playbook: hpcops.slurm.upgrade
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._upgrade import daemons, journal, nodes, timeouts


def _run(step: str, details: Dict[str, Any], holder: Dict[str, Any]) -> Dict[str, Any]:
    with exclusive():
        journal.keep_lock(holder)
        if step == "admit":
            return {"changed": True, "faults": nodes.admit(**details)}
        if step == "hold":
            nodes.hold(**details)
        elif step == "journal":
            journal.write(details)
        else:
            timeouts.set_on_disk(details["seconds"])
            if details["service"]:
                daemons.reread(details["service"], details["is_in_charge"])
        return {"changed": True}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "required": True, "choices": ["journal", "timeouts", "hold", "admit"]},
            "details": {"type": "dict", "default": {}},
            "holder": {"type": "dict", "required": True},
        }
    )
    finish(module, lambda: _run(**module.params))


if __name__ == "__main__":
    main()
