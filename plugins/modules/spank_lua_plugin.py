#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Compile or install the Lua SPANK plugin."""

DOCUMENTATION = r"""
module: spank_lua_plugin
short_description: Compile or install the Lua SPANK plugin
description:
  - With O(sources), finds the plugin's package or compiles it, and returns what hosts like this one need.
  - With O(supply), installs that, once the host's C(srun) has loaded it.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  build:
    description: Names what the plugin is made from and for.
    type: str
    required: true
  path:
    description: Where Slurm looks for the plugin.
    type: str
    required: true
  sources:
    description: The text of each source file, by name.
    type: dict
  package:
    description: The site's own package of the plugin.
    type: str
  supply:
    description: What a call with O(sources) returned.
    type: dict
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

import os
from base64 import b64decode, b64encode
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._spank_compile import supply
from ..module_utils._spank_plugin import place
from ..module_utils._spank_state import describe


def _run(params: Dict[str, Any]) -> Dict[str, Any]:
    key, path, given = params["build"], params["path"], params["supply"]
    with exclusive():
        if given:
            place(key, path, given["packages"], b64decode(given["content"]) or None)
            # All that the host's survey would now say differently.
            return {"changed": True, "survey": {"spank_lua": describe([os.path.dirname(path)])}}
        made = supply(key, path, params["sources"], params["package"])
    content = b64encode(made.content or b"").decode()
    return {"changed": made.is_new, "build": key, "supply": {"packages": made.packages, "content": content}}


def main() -> None:
    module = AnsibleModule(
        {
            "build": {"type": "str", "required": True},
            "path": {"type": "str", "required": True},
            "sources": {"type": "dict"},
            "package": {"type": "str"},
            "supply": {"type": "dict"},
        },
        required_one_of=[("sources", "supply")],
    )
    finish(module, lambda: _run(module.params))


if __name__ == "__main__":
    main()
