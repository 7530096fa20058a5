#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Declare what a cluster's hosts must have."""

DOCUMENTATION = r"""
module: declare
short_description: Declare what a cluster's hosts must have
description:
  - Takes one role's packages, folders, files and services.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  hosts:
    description:
      - The roles of the hosts that get each item which names none itself, such as V(all) or V(controller).
    type: list
    elements: str
  packages:
    description: Components, which stand for packages of each operating system.
    type: list
    elements: str
  places:
    description: Folders and logs, with C(path), C(kind), C(owner) and C(mode).
    type: list
    elements: dict
  files:
    description: Files, with C(path), one of C(content), C(source) and C(secret), C(owner), C(mode) and C(notify).
    type: list
    elements: dict
  services:
    description: Services, with C(name), C(stage) and C(log).
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""
