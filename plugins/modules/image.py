#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin."""

DOCUMENTATION = r"""
module: image
short_description: Begin or end the preparation of node images
description:
  - Reads the group C(slurm_image), or says how the run went.
  - A step of the C(hpcops.slurm.image) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: Which of the two.
    type: str
    choices: [read, report]
    required: true
"""

EXAMPLES = r"""
- name: Prepare the images
  ansible.builtin.import_playbook: hpcops.slurm.image
"""
