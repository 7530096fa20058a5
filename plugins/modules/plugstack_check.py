#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Check plugstack.conf and its plugins."""

DOCUMENTATION = r"""
module: plugstack_check
short_description: Find what in plugstack.conf would stop srun
version_added: 0.1.0
description:
  - Checks the grammar, includes and patterns of C(plugstack.conf), and whether each plugin is there, loads, and was
    built for the target Slurm.
  - An error fails the task. Changes nothing, and needs no Slurm on the host.
options:
  path:
    description: The file. Those that it includes are checked too.
    type: path
    required: true
  plugin_dirs:
    description:
      - Where a plugin without a full path is looked for.
      - The default is C(PluginDir) of the C(slurm.conf) beside the file, or else the installed Slurm's own folder.
    type: list
    elements: path
extends_documentation_fragment:
  - hpcops.slurm.checker
notes:
  - Each plugin is opened in a child process, which runs its library constructors but none of its hooks.
  - A fault in an optional plugin is a warning. So is a missing or unloadable plugin on a host without Slurm.
author: hpcops.slurm maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Check the live stack
  hpcops.slurm.plugstack_check:
    path: /etc/slurm/plugstack.conf

- name: Find the plugins that an upgrade must rebuild
  hpcops.slurm.plugstack_check:
    path: /etc/slurm/plugstack.conf
    slurm_version: "25.05"
  register: upgrade
  failed_when: false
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
      rule: plugin-version
      file: /etc/slurm/plugstack.conf
      line: 12
      message: /usr/lib64/slurm/spank_pyxis.so was built for Slurm 23.11; rebuild it for 24.11
slurm_version:
  description: The release by which the files were judged.
  returned: when the files could be read
  type: str
  sample: "24.11"
"""

import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._check.results import PATH_AND_VERSION
from ..module_utils._lua.on_host import plugin_dirs_beside
from ..module_utils._lua.results import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={**PATH_AND_VERSION, "plugin_dirs": {"type": "list", "elements": "path"}},
        supports_check_mode=True,
    )
    path, folders = os.path.abspath(module.params["path"]), module.params["plugin_dirs"]
    finish(module, lambda host: host.check_plugstack(path, plugin_dirs=folders or plugin_dirs_beside(path)))


if __name__ == "__main__":
    main()
