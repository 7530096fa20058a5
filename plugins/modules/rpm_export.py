#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""List and verify the files of one build."""

DOCUMENTATION = r"""
module: rpm_export
short_description: List and verify the files of one build
description:
  - Finds a build in the builder's repository, so that it can be copied to the hosts that need it.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  directory:
    description: The builder's folder.
    type: str
  platform:
    description: The repository, such as C(el9/x86_64).
    type: str
    required: true
  version:
    description: A release, a version or a package's version. Of the builds that match, the current one is preferred.
    type: str
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._build.export import export
from ..module_utils._entry import finish


def main() -> None:
    module = AnsibleModule(
        {"directory": {"type": "str"}, "platform": {"type": "str", "required": True}, "version": {"type": "str"}},
        supports_check_mode=True,
    )
    finish(module, lambda: export(**module.params))


if __name__ == "__main__":
    main()
