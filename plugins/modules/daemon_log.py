#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Read what a daemon has complained of."""

DOCUMENTATION = r"""
module: daemon_log
short_description: Read what a daemon has complained of
description:
  - Returns the latest errors from the daemon's journal and log file.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  name:
    description: The service.
    type: str
    required: true
  log:
    description: Its log file.
    type: str
  since:
    description: The time from which to read the journal, in seconds since 1970.
    type: float
    required: true
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._systemd import last_words


def main() -> None:
    module = AnsibleModule(
        {
            "name": {"type": "str", "required": True},
            "log": {"type": "str"},
            "since": {"type": "float", "required": True},
        },
        supports_check_mode=True,
    )
    module.exit_json(words=last_words(module.params["name"], module.params["since"], module.params["log"]))


if __name__ == "__main__":
    main()
