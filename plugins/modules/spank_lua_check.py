#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Check Lua SPANK scripts."""

DOCUMENTATION = r"""
module: spank_lua_check
short_description: Find the mistakes in Lua SPANK scripts
version_added: 0.1.0
description:
  - Checks the syntax, hook names, items, C(SPANK.*) names, calls of the handle, options, format strings, returns that
    look like failure and mean success, endless loops and required modules.
  - An error fails the task. Changes nothing, and needs no Slurm on the host.
options:
  path:
    description: A script, a folder of C(.lua) files, or a pattern.
    type: path
    required: true
extends_documentation_fragment:
  - hpcops.slurm.checker
  - hpcops.slurm.checker.lua
author: hpcops.slurm maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Check the live scripts
  hpcops.slurm.spank_lua_check:
    path: /etc/slurm/lua.d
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
      rule: unknown-hook
      file: /etc/slurm/lua.d/tmpdir.lua
      line: 12
      message: slurm_spank_job_epilogue is no hook, so it is never called; did you mean slurm_spank_job_epilog?
slurm_version:
  description: The release by which the files were judged.
  returned: when the files could be read
  type: str
  sample: "24.11"
"""

import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._check.on_disk import read_text
from ..module_utils._check.results import PATH_AND_VERSION
from ..module_utils._lua.on_host import scripts_at
from ..module_utils._lua.results import LUA_VERSION, finish


def main() -> None:
    module = AnsibleModule(argument_spec={**PATH_AND_VERSION, **LUA_VERSION}, supports_check_mode=True)
    path = os.path.abspath(module.params["path"])
    finish(
        module,
        lambda host: [found for one in scripts_at(path) for found in host.check_spank_script(one, read_text(one))],
    )


if __name__ == "__main__":
    main()
