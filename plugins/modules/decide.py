#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Take a playbook's next step on the control node."""

DOCUMENTATION = r"""
module: decide
short_description: Take a playbook's next step on the control node
description:
  - Reads options, plans or reports, and fails the run if it is refused or went wrong.
  - A step of the C(hpcops.slurm.backup) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  name:
    description: The step, as PART.STEP.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Run the playbook
  ansible.builtin.import_playbook: hpcops.slurm.backup
"""
