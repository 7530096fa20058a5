#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Read a cluster and write its inventory."""

DOCUMENTATION = r"""
module: adopt
short_description: Read a cluster and write its inventory
description:
  - Reads one host, finds the others, or writes the files on the control node.
  - A step of the C(hpcops.slurm.adopt) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: The step.
    type: str
    choices: [begin, read, find, write]
    required: true
"""

EXAMPLES = r"""
- name: Write an inventory for a cluster
  ansible.builtin.import_playbook: hpcops.slurm.adopt
"""
