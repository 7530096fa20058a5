#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Manage a Slurm reservation."""

DOCUMENTATION = r"""
module: reservation
short_description: Manage a Slurm reservation
description:
  - Compares the reservation with the options by meaning, and updates what differs. An option that is left out is left
    alone.
  - A reservation whose end has passed is not made again.
  - Run it as root, on a host where C(scontrol) works.
author: hpcops.slurm maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Can say what it would change, though not whether Slurm will find the nodes free.
    support: full
  diff_mode:
    description: Shows each setting that differs.
    support: full
options:
  name:
    description: The reservation's name.
    type: str
    required: true
  state:
    description: V(absent) is refused while the reservation has jobs.
    type: str
    choices: [present, absent]
    default: present
  start_time:
    description:
      - Such as V(2030-01-31T08:00), in the host's time zone unless it names one. For one that repeats, any earlier
        turn.
      - A relative time, such as V(now+1hour), counts only at creation. A new reservation starts now by default.
    type: str
  end_time:
    description: Written like O(start_time). A new reservation needs this or O(duration).
    type: str
  duration:
    description: In quotes, as minutes or C([days-]hours:minutes:seconds), or V(UNLIMITED), which to Slurm is a year.
    type: raw
  nodes:
    description: Names or hostlists, or V(ALL).
    type: list
    elements: str
  node_count:
    description: The number of nodes for Slurm to choose.
    type: int
  core_count:
    description: The number of cores in all.
    type: int
  partition:
    description: The partition to take nodes from.
    type: str
  features:
    description: The features that the nodes must have.
    type: str
  licenses:
    description: Such as V(matlab:2).
    type: list
    elements: str
  users:
    description:
      - Who may use it or, each after a dash, who may not. A new reservation needs this, O(groups) or O(accounts).
    type: list
    elements: str
  groups:
    description: The groups that may use it.
    type: list
    elements: str
  accounts:
    description: The accounts that may use it or, each after a dash, that may not.
    type: list
    elements: str
  flags:
    description: All of its flags, such as V(MAINT), V(IGNORE_JOBS) and V(WEEKLY).
    type: list
    elements: str
  max_start_delay:
    description: How long it may delay a job that is outside it. Written like O(duration).
    type: raw
  comment:
    description: A remark. Needs Slurm 23.02.
    type: str
  allow_job_loss:
    description: Take time, nodes, licenses or access from a reservation even though it has jobs.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Keep the cluster free for maintenance
  hpcops.slurm.reservation:
    name: maintenance
    start_time: "2030-01-31T08:00"
    duration: "08:00:00"
    nodes: ALL
    users: root
    flags: [MAINT, IGNORE_JOBS]

- name: End it early
  hpcops.slurm.reservation:
    name: maintenance
    state: absent
"""

RETURN = r""" # """

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._reservation.reserve import reserve


def main() -> None:
    module = AnsibleModule(
        {
            "name": {"type": "str", "required": True},
            "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
            **{name: {"type": "str"} for name in ("start_time", "end_time", "partition", "features", "comment")},
            **{name: {"type": "raw"} for name in ("duration", "max_start_delay")},
            **{name: {"type": "int"} for name in ("node_count", "core_count")},
            **{
                name: {"type": "list", "elements": "str"}
                for name in ("nodes", "licenses", "users", "groups", "accounts", "flags")
            },
            "allow_job_loss": {"type": "bool", "default": False},
        },
        mutually_exclusive=[("end_time", "duration"), ("users", "groups"), ("nodes", "node_count")],
        supports_check_mode=True,
    )
    finish(module, lambda: reserve(module.params, module.check_mode))


if __name__ == "__main__":
    main()
