#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Check Slurm's config files."""

DOCUMENTATION = r"""
module: config_check
short_description: Find what Slurm would refuse or ignore in its config files
version_added: 0.1.0
description:
  - Checks C(slurm.conf), C(gres.conf), C(cgroup.conf), C(topology.conf), C(slurmdbd.conf), C(acct_gather.conf),
    C(burst_buffer.conf), C(helpers.conf), C(job_container.conf), C(mpi.conf) and C(oci.conf), each by itself and
    against the others, and reports all findings at once.
  - An error is something that Slurm refuses or that does harm, and it fails the task. What Slurm merely ignores is a
    warning.
  - Changes nothing, and needs no Slurm on the host.
options:
  path:
    description:
      - The file to check. Its name tells its kind, so it must hold one of those names, as C(slurm.conf.new) does.
      - Its includes and the other kinds of file beside it are checked too. A folder stands for the files in it.
    type: path
    required: true
extends_documentation_fragment:
  - hpcops.slurm.checker
notes:
  - The host's version is that of a Slurm daemon on it, so give O(slurm_version) on a host that has only the clients.
  - Where the version in question is installed, a key or plugin of C(slurm.conf) that it takes is never called unknown.
  - Programs, accounts and hardware that the files name are not looked for. The C(hpcops.slurm.site) playbook does that.
  - A hostlist may name a million hosts, and a file may have 64 MiB.
author: hpcops.slurm maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Check the live files
  hpcops.slurm.config_check:
    path: /etc/slurm/slurm.conf

- name: Find out what an upgrade would break
  hpcops.slurm.config_check:
    path: /etc/slurm
    slurm_version: "26.05"
  register: upgrade
  failed_when: false
"""

RETURN = r"""
findings:
  description: All findings, in the order of file and line.
  returned: always
  type: list
  elements: dict
  contains:
    severity:
      description: V(error) or V(warning).
      type: str
      sample: error
    rule:
      description: The name of the rule.
      type: str
      sample: unknown-key
    file:
      description: The path of the file, which may be an included one.
      type: str
      sample: /etc/slurm/slurm.conf
    line:
      description: The line on which the setting starts, or 0 for the file as a whole.
      type: int
      sample: 12
    message:
      description: What is wrong, and how to mend it.
      type: str
      sample: Slurm 24.11 has no key SlurmdTimout for slurm.conf; did you mean SlurmdTimeout?
slurm_version:
  description: The release by which the files were judged.
  returned: when the files could be read
  type: str
  sample: "24.11"
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._check.on_disk import check_path
from ..module_utils._check.results import PATH_AND_VERSION, report


def main() -> None:
    module = AnsibleModule(argument_spec=PATH_AND_VERSION, supports_check_mode=True)
    report(module, lambda: check_path(module.params["path"], module.params["slurm_version"]))


if __name__ == "__main__":
    main()
