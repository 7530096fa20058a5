#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Compare or apply slurm_accounting."""

DOCUMENTATION = r"""
module: accounting_step
short_description: Compare or apply slurm_accounting
description:
  - Does the work of M(hpcops.slurm.accounting) in parts, around the controller's change.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: Which part.
    type: str
    choices: [survey, add, finish]
    required: true
  request:
    description: The variable, and what the new slurm.conf needs of the database.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._accounting import steps
from ..module_utils._entry import finish


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": ["survey", "add", "finish"], "required": True},
            "request": {"type": "dict", "required": True},
        },
        supports_check_mode=True,
    )
    request, step = steps.Request(**module.params["request"]), module.params["step"]
    if step == "survey" or module.check_mode:
        finish(module, lambda: steps.survey(request, module.check_mode))
    else:
        finish(module, lambda: steps.add(request) if step == "add" else steps.finish(request))


if __name__ == "__main__":
    main()
