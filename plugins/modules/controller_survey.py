#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Read the state of a cluster's controller."""

DOCUMENTATION = r"""
module: controller_survey
short_description: Read the state of a cluster's controller
description:
  - Reads what M(hpcops.slurm.host_survey) reads, and the cluster's record, the lock and Slurm's own view.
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

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._survey import survey
from ..module_utils._survey_cluster import memory, survey_controller, survey_database


def _survey(questions: Dict[str, Any]) -> Dict[str, Any]:
    found = dict(survey(questions), memory=memory())
    if questions["controller"]:
        running = found["services"]["slurmctld"]["active"]
        found["controller"] = survey_controller(
            questions["state_folder"], questions["node_names"], questions["servers"], running
        )
    if questions["database"]:
        found["database"] = survey_database()
    return {"survey": found}


def main() -> None:
    module = AnsibleModule({"questions": {"type": "dict", "required": True}}, supports_check_mode=True)
    finish(module, lambda: _survey(module.params["questions"]))


if __name__ == "__main__":
    main()
