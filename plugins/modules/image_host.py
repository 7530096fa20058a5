#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Survey or finish a node image."""

DOCUMENTATION = r"""
module: image_host
short_description: Survey or finish a node image
description:
  - With O(questions), reads the image. With O(work), writes its files, enables its units and removes its keys.
  - A step of the C(hpcops.slurm.image) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  questions:
    description: What the settings make worth looking for.
    type: dict
  work:
    description: The files and folders to change.
    type: dict
  boot:
    description: The services to enable, the keys that a node needs, and those that the image must not hold.
    type: dict
  access:
    description: The request for pam_slurm_adopt, and the accounts that Ansible logs in with.
    type: dict
  secrets:
    description: The content of secret files, in base64, by name.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Prepare the images
  ansible.builtin.import_playbook: hpcops.slurm.image
"""

from base64 import b64decode
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._apply import differences
from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._image import finish_image, has_work, survey_image


def _run(module: AnsibleModule) -> Dict[str, Any]:
    params = module.params
    if params["questions"]:
        return {"survey": survey_image(params["questions"])}
    diff = differences(params["work"]) if module._diff else []
    if module.check_mode:
        return {"changed": has_work(params["work"]), "diff": diff}
    secrets = {name: b64decode(text) for name, text in params["secrets"].items()}
    with exclusive():
        return {"changed": finish_image(params["work"], params["boot"], params["access"], secrets), "diff": diff}


def main() -> None:
    module = AnsibleModule(
        {
            "questions": {"type": "dict"},
            "work": {"type": "dict"},
            "boot": {"type": "dict"},
            "access": {"type": "dict"},
            "secrets": {"type": "dict", "default": {}, "no_log": True},
        },
        required_one_of=[("questions", "work")],
        required_together=[("work", "boot", "access")],
        supports_check_mode=True,
    )
    finish(module, lambda: _run(module))


if __name__ == "__main__":
    main()
