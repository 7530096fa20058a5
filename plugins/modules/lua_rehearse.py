#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Try Lua scripts and SPANK plugins that are not live yet."""

DOCUMENTATION = r"""
module: lua_rehearse
short_description: Try Lua scripts and SPANK plugins that are not live yet
description:
  - Checks scripts with the Lua that this host's Slurm links, loads the SPANK plugins, and makes the requests of the
    policy tests on a throw-away C(slurmctld). Changes nothing, and does not fail for what it finds.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  scripts:
    description: The C(kind) of each script, and the C(arguments) for its checker.
    type: list
    elements: dict
    default: []
  plugstack:
    description: The arguments for the checker of plugstack.conf.
    type: dict
  trials:
    description: The requests to make. They are left out if a check finds an error.
    type: list
    elements: dict
    default: []
  files:
    description: The new text of each file for the throw-away daemon, or V(null) for a file that will be removed.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._check import ERROR
from ..module_utils._entry import finish
from ..module_utils._layout import SLURM_CONF
from ..module_utils._lua.on_host import Host
from ..module_utils._rehearsal import policy
from ..module_utils._rehearsal.stage import Request

_START_SECONDS = 60


def rehearse(params: Dict[str, Any]) -> Dict[str, Any]:
    scripts, stack, report = [], [], None
    if params["scripts"] or params["plugstack"]:
        host = Host()
        scripts = [getattr(host, "check_" + script["kind"])(**script["arguments"]) for script in params["scripts"]]
        stack = host.check_plugstack(**params["plugstack"]) if params["plugstack"] else []
    if params["trials"] and not any(finding.severity == ERROR for found in (*scripts, stack) for finding in found):
        trials = [policy.Trial(**trial) for trial in params["trials"]]
        report = dict(policy.rehearse(Request(SLURM_CONF, params["files"], _START_SECONDS), trials)._asdict())
    return {
        "scripts": [[dict(finding._asdict()) for finding in findings] for findings in scripts],
        "plugstack": [dict(finding._asdict()) for finding in stack],
        "policy": report,
    }


def main() -> None:
    module = AnsibleModule(
        {
            "scripts": {"type": "list", "elements": "dict", "default": []},
            "plugstack": {"type": "dict"},
            "trials": {"type": "list", "elements": "dict", "default": []},
            "files": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: rehearse(module.params))


if __name__ == "__main__":
    main()
