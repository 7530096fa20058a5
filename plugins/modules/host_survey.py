#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Read the state of a cluster's host."""

DOCUMENTATION = r"""
module: host_survey
short_description: Read the state of a cluster's host
description:
  - Reads packages, hardware, managed files and services.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  questions:
    description: What the settings make worth looking for.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._survey import survey


def main() -> None:
    module = AnsibleModule({"questions": {"type": "dict", "required": True}}, supports_check_mode=True)
    finish(module, lambda: {"survey": survey(module.params["questions"])})


if __name__ == "__main__":
    main()
