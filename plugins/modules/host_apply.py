#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Change a host's files and services."""

DOCUMENTATION = r"""
module: host_apply
short_description: Change a host's files and services
description:
  - Writes and removes files and acts on services as planned, or takes a change back.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  work:
    description: The share of the plan for this host and stage.
    type: dict
    required: true
  change:
    description: Names the change, under which the previous files are kept.
    type: str
    required: true
  steps:
    description: Whether to apply the work, to restore the previous files, or to restart what ran before.
    type: list
    elements: str
    choices: [apply, restore, revive_database, revive]
    default: [apply]
  secrets:
    description: The content of secret files, in base64, by name.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from base64 import b64decode
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import _munge
from ..module_utils._apply import apply, differences, restore_files, revive
from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._manifest import Manifest


def _run(module: AnsibleModule) -> Dict[str, Any]:
    work, change, steps = module.params["work"], module.params["change"], module.params["steps"]
    result = {"changed": True, "diff": differences(work) if module._diff and "apply" in steps else []}
    if module.check_mode:
        return result
    with exclusive():
        if "apply" in steps:
            apply(work, change, {name: b64decode(text) for name, text in module.params["secrets"].items()})
        if "restore" in steps:
            restore_files(work, change)
        if "revive_database" in steps:
            revive(work, change, until="slurmdbd")
        if "revive" in steps:
            revive(work, change)
    if "apply" in steps and work["services"] and "munge" in Manifest().services:
        result["credential"] = _munge.credential()
    return result


def main() -> None:
    module = AnsibleModule(
        {
            "work": {"type": "dict", "required": True},
            "change": {"type": "str", "required": True},
            "steps": {
                "type": "list",
                "elements": "str",
                "choices": ["apply", "restore", "revive_database", "revive"],
                "default": ["apply"],
            },
            "secrets": {"type": "dict", "default": {}, "no_log": True},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: _run(module))


if __name__ == "__main__":
    main()
