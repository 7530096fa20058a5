#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Bring a rotation's new key into memory."""

DOCUMENTATION = r"""
module: rotation_key
short_description: Bring a rotation's new key into memory
description:
  - Takes the key of a rotation that is half done, else the one that is supplied, else a random one.
  - A step of the C(hpcops.slurm.rotate_keys) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Run the playbook
  ansible.builtin.import_playbook: hpcops.slurm.rotate_keys
"""
