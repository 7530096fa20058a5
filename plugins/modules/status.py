#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Print the state of a cluster."""

DOCUMENTATION = r"""
module: status
short_description: Print the state of a cluster
description:
  - Prints one screen from the surveys and the plan, and writes it as JSON or fails as C(slurm_status) says.
  - A step of the C(hpcops.slurm.status) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Show the cluster
  ansible.builtin.import_playbook: hpcops.slurm.status
"""
