#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Open or close Slurm's ports in firewalld."""

DOCUMENTATION = r"""
module: host_firewall
short_description: Open or close Slurm's ports in firewalld
description:
  - Changes the runtime and the permanent configuration, with no reload.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  action:
    description: What to do with the ports.
    type: str
    choices: [add, remove]
    required: true
  changes:
    description: For each zone, the ranges of TCP ports under C(runtime) and C(permanent).
    type: dict
    required: true
  opened:
    description: For each zone, the ranges that are this collection's afterwards.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._firewalld import change_ports


def main() -> None:
    module = AnsibleModule(
        {
            "action": {"type": "str", "choices": ["add", "remove"], "required": True},
            "changes": {"type": "dict", "required": True},
            "opened": {"type": "dict", "required": True},
        }
    )

    def job() -> Dict[str, Any]:
        change_ports(module.params["action"], module.params["changes"], module.params["opened"])
        return {"changed": True}

    finish(module, job)


if __name__ == "__main__":
    main()
