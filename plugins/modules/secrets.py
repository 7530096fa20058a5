#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Bring a cluster's secrets into memory."""

DOCUMENTATION = r"""
module: secrets
short_description: Bring a cluster's secrets into memory
description:
  - Returns each key or password that is supplied, in use or new. Its task must have C(no_log).
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""
