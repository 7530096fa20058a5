#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Manage Slurm's QOS, accounts and users."""

DOCUMENTATION = r"""
module: accounting
short_description: Manage Slurm's QOS, accounts and users
description:
  - Reads the accounting database, compares it with the options by meaning, and applies the difference in batches.
  - Entries take sacctmgr's own keys, in any letter case. A key that is left out is left alone; V(null) or V(-1)
    clears it.
  - Refuses, with nothing changed, what would strand or end a queued or running job.
  - Run it as root, on a host where C(sacctmgr) and C(squeue) work.
author: hpcops.slurm maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Can say what it would change.
    support: full
  diff_mode:
    description: Shows each record that differs.
    support: full
options:
  qos:
    description: Each has a C(name), and keys such as C(MaxWall), C(Priority), C(Flags) and C(Preempt).
    type: list
    elements: raw
  accounts:
    description:
      - Each has a C(name), and may have C(parent), C(coordinators), C(Description), C(Organization) and the keys of an
        association, such as C(Fairshare), C(QOS), C(DefaultQOS) and C(GrpTRES).
    type: list
    elements: raw
  users:
    description:
      - Each has a C(name) and C(accounts), and may have C(DefaultAccount), C(AdminLevel), C(Partition) and the keys
        of an association, which hold in all of those accounts.
      - An item of C(accounts) is a name, or a mapping with C(name), C(Partition) and keys for that association alone.
    type: list
    elements: raw
  prune:
    description:
      - Remove what is not listed, from those of O(qos), O(accounts) and O(users) that are given.
      - What has jobs is refused. C(root) and the QOS C(normal) always stay.
    type: bool
    default: false
  cluster:
    description: The cluster's name. By default slurmctld is asked; with this, additions work while it is stopped.
    type: str
  allow_stranding:
    description: The users whose jobs may be stranded or ended by a lower limit or a withdrawn QOS.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Describe the physics department
  hpcops.slurm.accounting:
    qos:
      - {name: short, MaxWall: "04:00:00", MaxTRESPerUser: {cpu: 256, mem: 1T}}
    accounts:
      - {name: physics, Fairshare: 10, QOS: [normal, short], coordinators: [alice]}
    users:
      - {name: alice, accounts: [physics]}
      - name: bob
        accounts:
          - physics
          - {name: physics, Partition: gpu, MaxJobs: 2}
"""

RETURN = r"""
changes:
  description: One line for each record that was changed, or would be in check mode. After a failure, what was done.
  returned: always
  type: list
  elements: str
  sample: ["add account physics: Fairshare=10", "change QOS short: MaxWall 02:00:00 -> 04:00:00"]
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._accounting.converge import Database, converge
from ..module_utils._accounting.jobs import running_settings
from ..module_utils._accounting.tree import AccountingError
from ..module_utils._accounting.wanted import SECTIONS, read_wanted
from ..module_utils._commands import HostError


def main() -> None:
    module = AnsibleModule(
        {
            "qos": {"type": "list", "elements": "raw"},
            "accounts": {"type": "list", "elements": "raw"},
            "users": {"type": "list", "elements": "raw"},
            "cluster": {"type": "str"},
            "prune": {"type": "bool", "default": False},
            "allow_stranding": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    database = None
    try:
        wanted = read_wanted({name: module.params[name] for name in (*SECTIONS, "prune")})
        database = Database(module.params["cluster"] or running_settings({})["clustername"], {}, wanted)
        result = converge(database, module.params["allow_stranding"], module.check_mode)
    except (AccountingError, HostError, OSError) as error:
        made = [str(change) for change in database.made()] if database else []
        heading = f"Stopped after {len(made)} changes." if made else "Nothing was changed."
        module.fail_json(msg=f"{heading}\n{error}", changed=bool(made), changes=made)
    else:
        module.exit_json(**result)


if __name__ == "__main__":
    main()
