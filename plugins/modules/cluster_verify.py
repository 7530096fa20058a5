#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Prove that a cluster works."""

DOCUMENTATION = r"""
module: cluster_verify
short_description: Prove that a cluster works
description:
  - Asks slurmctld whether nodes have registered as valid, and decodes munge credentials from other hosts.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  expected:
    description: The nodes to wait for, each with the start time of a slurmd that must have been replaced, if any.
    type: dict
    required: true
  credentials:
    description: A munge credential from each host that changed.
    type: dict
    default: {}
  patience:
    description: How many seconds to wait.
    type: float
    required: true
  revive:
    description: Nodes that Slurm drained because of a change that has been taken back.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._verify import verify


def main() -> None:
    module = AnsibleModule(
        {
            "expected": {"type": "dict", "required": True},
            "credentials": {"type": "dict", "default": {}},
            "patience": {"type": "float", "required": True},
            "revive": {"type": "list", "elements": "str", "default": []},
        }
    )
    finish(module, lambda: verify(**module.params))


if __name__ == "__main__":
    main()
