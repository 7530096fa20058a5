#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Make a host's parts of a backup."""

DOCUMENTATION = r"""
module: backup_pack
short_description: Make a host's parts of a backup
description:
  - Copies the state, dumps the database and packs keys and config, into files for the control node to fetch.
  - A step of the C(hpcops.slurm.backup) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  parts:
    description: The parts to make. With none, those that are there are removed.
    type: list
    elements: str
    required: true
  scratch:
    description: The folder below which the parts wait.
    type: path
    required: true
  login_uid:
    description: The account that fetches them.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: Run the playbook
  ansible.builtin.import_playbook: hpcops.slurm.backup
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backup.packing import pack
from ..module_utils._entry import finish


def main() -> None:
    module = AnsibleModule(
        {
            "parts": {"type": "list", "elements": "str", "required": True},
            "scratch": {"type": "path", "required": True},
            "login_uid": {"type": "int", "default": 0},
        }
    )
    finish(module, lambda: pack(module.params["parts"], module.params["scratch"], module.params["login_uid"]))


if __name__ == "__main__":
    main()
