#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Do a host's part in one stage of a run."""

DOCUMENTATION = r"""
module: stage
short_description: Do a host's part in one stage of a run
description:
  - Makes the module calls that the plan holds for this host, and records the outcome.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  name:
    description: The stage.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""
