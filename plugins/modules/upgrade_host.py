#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Move one host to the Slurm that it has fetched."""

DOCUMENTATION = r"""
module: upgrade_host
short_description: Move one host to the Slurm that it has fetched
description:
  - Stops the daemons, installs the packages and the Lua SPANK plugin, and starts the daemons whose turn it is.
  - A step of the C(hpcops.slurm.upgrade) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do.
    type: str
    required: true
    choices: [halt, switch, convert, start]
  details:
    description: What the step needs to know.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Upgrade the cluster
  ansible.builtin.import_playbook: hpcops.slurm.upgrade
"""

import time
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._upgrade import daemons
from ..module_utils._upgrade.switch import switch


def _run(step: str, details: Dict[str, Any]) -> Dict[str, Any]:
    with exclusive():
        if step == "halt":
            if details["is_in_charge"]:
                daemons.note_partitions()
            return {"changed": bool(daemons.stop(["slurmctld"]))}
        if step == "convert":
            return {"changed": True, "is_up": daemons.convert(details["seconds"])}
        since, stopped = int(time.time()), switch(**details) if step == "switch" else []
        return {"changed": True, "since": since, "stopped": stopped, "complaints": daemons.start(details["services"])}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "required": True, "choices": ["halt", "switch", "convert", "start"]},
            "details": {"type": "dict", "default": {}},
        }
    )
    finish(module, lambda: _run(**module.params))


if __name__ == "__main__":
    main()
