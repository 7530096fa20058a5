#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Drain the nodes that are to be retired."""

DOCUMENTATION = r"""
module: retire
short_description: Drain the nodes that are to be retired
description:
  - Waits for their jobs, and says which are left.
  - A step of the C(hpcops.slurm.retire) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Retire the nodes in slurm_retire
  ansible.builtin.import_playbook: hpcops.slurm.retire
"""
