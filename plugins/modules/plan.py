#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Plan the changes to a cluster."""

DOCUMENTATION = r"""
module: plan
short_description: Plan the changes to a cluster
description:
  - Works out the cluster from the variables and the surveys, or compares the roles' declarations with the surveys.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: Which of the two.
    type: str
    choices: [model, compare]
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""
