#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Check job_submit.lua or cli_filter.lua."""

DOCUMENTATION = r"""
module: job_submit_check
short_description: Find the mistakes in job_submit.lua that Slurm keeps quiet about
version_added: 0.1.0
description:
  - Checks the syntax, the entry points and their parameters, the fields and C(slurm.*) names of the target Slurm, tests
    for unset numbers, format strings, return values, endless loops and required modules.
  - An error fails the task. Changes nothing, and needs no Slurm on the host.
options:
  path:
    description: The script. One whose name holds C(cli_filter) is checked as a C(cli_filter.lua).
    type: path
    required: true
  extra_fields:
    description:
      - Names that a patched Slurm adds, as lists under the keys C(job_desc), C(job_rec), C(partition), C(reservation)
        and C(slurm).
    type: dict
extends_documentation_fragment:
  - hpcops.slurm.checker
  - hpcops.slurm.checker.lua
author: hpcops.slurm maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Check the live policy
  hpcops.slurm.job_submit_check:
    path: /etc/slurm/job_submit.lua

- name: Check a draft for a patched Slurm, on a host that has none
  hpcops.slurm.job_submit_check:
    path: files/job_submit.lua
    slurm_version: "24.11"
    lua_version: "5.4"
    extra_fields: {job_desc: [site_project]}
  delegate_to: localhost
"""

RETURN = r"""
findings:
  description:
    - All findings, in the order of file and line.
    - Each has a C(severity) of V(error) or V(warning), a C(rule), a C(file), a C(line) (0 for the whole file) and a
      C(message).
  returned: always
  type: list
  elements: dict
  sample:
    - severity: error
      rule: unknown-field
      file: /etc/slurm/job_submit.lua
      line: 12
      message: job.username is always nil, as the job request has no username in Slurm 24.11; did you mean user_name?
slurm_version:
  description: The release by which the files were judged.
  returned: when the files could be read
  type: str
  sample: "24.11"
"""

import os
from typing import List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._check import Finding
from ..module_utils._check.on_disk import read_text
from ..module_utils._check.results import PATH_AND_VERSION
from ..module_utils._lua.on_host import Host
from ..module_utils._lua.results import LUA_VERSION, finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={**PATH_AND_VERSION, **LUA_VERSION, "extra_fields": {"type": "dict"}}, supports_check_mode=True
    )
    path = os.path.abspath(module.params["path"])

    def check(host: Host) -> List[Finding]:
        if "cli_filter" in os.path.basename(path):
            return host.check_cli_filter(path, read_text(path))
        return host.check_job_submit(path, read_text(path), extra_fields=module.params["extra_fields"])

    finish(module, check)


if __name__ == "__main__":
    main()
