#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Read and validate a cluster's variables."""

DOCUMENTATION = r"""
module: settings
short_description: Read and validate a cluster's variables
description:
  - Reads the variables of all hosts once, on the control node.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  offline:
    description: Also check the config that the variables make, with no host contacted.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""
