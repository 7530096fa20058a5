#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Take Slurm nodes out of service, or put them back."""

DOCUMENTATION = r"""
module: node_state
short_description: Take Slurm nodes out of service, or put them back
description:
  - Changes only the nodes whose state or reason differs, all in one call.
  - Run it as root, on a host where C(scontrol) works.
author: hpcops.slurm maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Can say what it would change.
    support: full
  diff_mode:
    description: Shows the state and reason of each node that differs.
    support: full
options:
  nodes:
    description: Names or hostlists, such as V(n[01-16]), or V(ALL). An empty list changes nothing.
    type: list
    elements: str
    required: true
    aliases: [name]
  state:
    description:
      - V(drain) and V(fail) let running jobs end, and start no more.
      - V(down) drains the nodes, then sets them down. It is refused while they have jobs.
      - V(resume) ends any of the three.
      - Letter case does not matter.
    type: str
    required: true
  reason:
    description: Why the nodes are out of service. Needed for all but V(resume).
    type: str
  if_reason:
    description: Leave alone each node that is out of service for a reason that does not start with this.
    type: str
  wait:
    description:
      - The most seconds to wait for the nodes' jobs to end, after which the task fails. With V(0), a drain does not
        wait.
    type: int
    default: 0
  allow_job_loss:
    description: Let V(down) end the jobs on the nodes.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Empty a rack, and keep the reasons of nodes that are out already
  hpcops.slurm.node_state:
    nodes: n[01-16]
    state: drain
    reason: firmware update
    if_reason: firmware
    wait: 3600

- name: Put back only those that the update took out
  hpcops.slurm.node_state:
    nodes: n[01-16]
    state: resume
    if_reason: firmware
"""

RETURN = r"""
nodes:
  description: The nodes that were changed, or would be in check mode, as a hostlist.
  returned: success
  type: str
  sample: n[01-04,07]
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._commands import HostError
from ..module_utils._node_state import Request, set_state


def main() -> None:
    module = AnsibleModule(
        {
            "nodes": {"type": "list", "elements": "str", "required": True, "aliases": ["name"]},
            "state": {"type": "str", "required": True},
            "reason": {"type": "str"},
            "if_reason": {"type": "str"},
            "wait": {"type": "int", "default": 0},
            "allow_job_loss": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    request = Request(*(module.params[name] for name in Request._fields))
    result: Dict[str, Any] = {"changed": False}
    try:
        set_state(request._replace(state=request.state.strip().lower()), module.check_mode, result)
    except HostError as error:
        module.fail_json(msg=str(error), changed=result["changed"])
    else:
        module.exit_json(**result)


if __name__ == "__main__":
    main()
