#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Drain nodes and wait for their jobs."""

DOCUMENTATION = r"""
module: nodes_drain
short_description: Drain nodes and wait for their jobs
description:
  - Returns the jobs, reservations and partitions that depend on the nodes.
  - A step of the C(hpcops.slurm.retire) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  nodes:
    description: The nodes.
    type: list
    elements: str
    required: true
  drain:
    description: Drain them, rather than only look.
    type: bool
    default: false
  patience:
    description: The seconds to wait for their jobs.
    type: float
    default: 0
"""

EXAMPLES = r"""
- name: Retire the nodes in slurm_retire
  ansible.builtin.import_playbook: hpcops.slurm.retire
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._retirement.drain import watch


def main() -> None:
    module = AnsibleModule(
        {
            "nodes": {"type": "list", "elements": "str", "required": True},
            "drain": {"type": "bool", "default": False},
            "patience": {"type": "float", "default": 0},
        },
        supports_check_mode=True,
    )
    drain = module.params["drain"] and not module.check_mode
    finish(module, lambda: watch(module.params["nodes"], drain, module.params["patience"]))


if __name__ == "__main__":
    main()
