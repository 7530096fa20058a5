#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Do one host's part in a stage that moves an archive's parts."""

DOCUMENTATION = r"""
module: transfer
short_description: Do one host's part in a stage that moves an archive's parts
description:
  - Runs the stage's modules, and copies the files that they name to or from the control node.
  - A step of the C(hpcops.slurm.backup) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  name:
    description: The stage.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Run the playbook
  ansible.builtin.import_playbook: hpcops.slurm.backup
"""
