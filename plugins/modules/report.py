#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Report how a run went."""

DOCUMENTATION = r"""
module: report
short_description: Report how a run went
description:
  - Prints warnings and the cluster's health, and fails if the run was refused or went wrong.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""
