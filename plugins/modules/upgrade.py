#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Plan an upgrade, follow it, and report on it."""

DOCUMENTATION = r"""
module: upgrade
short_description: Plan an upgrade, follow it, and report on it
description:
  - Decides on the control node what each host is to do, and waits for the database's conversion.
  - A step of the C(hpcops.slurm.upgrade) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do.
    type: str
    required: true
    choices: [scope, check, decide, convert, convert_late, begin_batch, end_batch, report, ask_behind, plan_behind]
"""

EXAMPLES = r"""
- name: Upgrade the cluster
  ansible.builtin.import_playbook: hpcops.slurm.upgrade
"""
