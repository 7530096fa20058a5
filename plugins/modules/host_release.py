#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Stop a retired host's daemons and remove its keys."""

DOCUMENTATION = r"""
module: host_release
short_description: Stop a retired host's daemons and remove its keys
description:
  - Also removes the copies of the keys that this collection keeps on the host.
  - A step of the C(hpcops.slurm.retire) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  further:
    description: The paths of the site's own secret files.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Retire the nodes in slurm_retire
  ansible.builtin.import_playbook: hpcops.slurm.retire
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._retirement.release import release


def main() -> None:
    module = AnsibleModule({"further": {"type": "list", "elements": "str", "default": []}})
    finish(module, lambda: release(module.params["further"]))


if __name__ == "__main__":
    main()
