#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Do the work of the site playbook in a play of the user's own."""

DOCUMENTATION = r"""
module: roles
short_description: Do the work of the site playbook in another play
description:
  - Finds the first of this collection's roles in a play, checks the play, and settles the hosts of each stage.
  - A step of the roles. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: Which of the three.
    type: str
    choices: [join, begin, turn]
    required: true
  hosts:
    description: The stage's hosts, as a list or as the name of a group.
    type: raw
  roles:
    description: The stage has hosts only if the play lists these roles.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Deploy the cluster
  hosts: all
  gather_facts: false
  roles: [hpcops.slurm.munge, hpcops.slurm.config, hpcops.slurm.spank, hpcops.slurm.controller, hpcops.slurm.compute]
"""
