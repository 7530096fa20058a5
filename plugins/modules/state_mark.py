#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Prove that controllers share their state folder."""

DOCUMENTATION = r"""
module: state_mark
short_description: Prove that controllers share their state folder
description:
  - Leaves a token in StateSaveLocation, looks for it, or takes it away.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do with the token.
    type: str
    choices: [mark, look, unmark]
    required: true
  folder:
    description: The state folder.
    type: path
    required: true
  owner:
    description: The account that gets the folder, if it is new.
    type: str
    required: true
  mark:
    description: The token.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._failover import has_mark, leave_mark


def _run(step: str, folder: str, owner: str, mark: str) -> Dict[str, Any]:
    if step == "look":
        return {"found": has_mark(folder, mark)}
    leave_mark(folder, owner, mark if step == "mark" else None)
    return {}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": ["mark", "look", "unmark"], "required": True},
            "folder": {"type": "path", "required": True},
            "owner": {"type": "str", "required": True},
            "mark": {"type": "str", "required": True},
        }
    )
    finish(module, lambda: _run(**module.params))


if __name__ == "__main__":
    main()
