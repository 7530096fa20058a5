#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Install Slurm and munge with their daemons held back."""

DOCUMENTATION = r"""
module: host_install
short_description: Install Slurm and munge with their daemons held back
description:
  - Creates the Slurm account, adds the repository and installs the packages that are missing.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  account:
    description: The account to create, if the host lacks it.
    type: dict
  repository:
    description: The repository's URL, and its signing key as armored text or a URL.
    type: dict
  packages:
    description: The components and extra packages to install, and the version of Slurm.
    type: dict
    required: true
  bundle:
    description: A tar file of the builder's RPMs, on the host.
    type: str
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._install import install


def main() -> None:
    module = AnsibleModule(
        {
            "account": {"type": "dict"},
            "repository": {"type": "dict"},
            "packages": {"type": "dict", "required": True},
            "bundle": {"type": "str"},
        }
    )
    finish(module, lambda: {"changed": True, "installed": install(**module.params)})


if __name__ == "__main__":
    main()
