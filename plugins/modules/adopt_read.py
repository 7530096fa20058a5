#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Read the Slurm that someone else set up on a host."""

DOCUMENTATION = r"""
module: adopt_read
short_description: Read the Slurm that someone else set up on a host
description:
  - Reads config files and scripts, less their secrets, and asks a running slurmctld. Changes nothing.
  - A step of the C(hpcops.slurm.adopt) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  slurm_conf:
    description: The path of slurm.conf, if it is in none of the usual places.
    type: str
"""

EXAMPLES = r"""
- name: Write an inventory for a cluster
  ansible.builtin.import_playbook: hpcops.slurm.adopt
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._adoption.host import read_host
from ..module_utils._entry import finish


def main() -> None:
    module = AnsibleModule({"slurm_conf": {"type": "str"}}, supports_check_mode=True)
    finish(module, lambda: {"reading": read_host(module.params["slurm_conf"])})


if __name__ == "__main__":
    main()
