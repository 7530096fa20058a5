#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Lock a cluster for one run."""

DOCUMENTATION = r"""
module: cluster_lock
short_description: Lock a cluster for one run
description:
  - Takes or releases the lock on the controller, and keeps new jobs off what is about to change.
  - A step of the C(hpcops.slurm.site) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  holder:
    description: The run.
    type: dict
    required: true
  take:
    description: The name of the change and the serial number that the survey saw.
    type: dict
  hold:
    description: The nodes and partitions to keep new jobs off until the release.
    type: dict
  release:
    description: End all holds and release the lock.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Deploy the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import _lock
from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive


def _run(params: Dict[str, Any]) -> Dict[str, Any]:
    with exclusive():
        if params["take"]:
            _lock.acquire(params["holder"], **params["take"])
        if params["hold"]:
            _lock.hold(**params["hold"])
        if params["release"]:
            return {"nodes": _lock.release(params["holder"])}
    return {}


def main() -> None:
    module = AnsibleModule(
        {
            "holder": {"type": "dict", "required": True},
            "take": {"type": "dict"},
            "hold": {"type": "dict"},
            "release": {"type": "bool", "default": False},
        }
    )
    finish(module, lambda: _run(module.params))


if __name__ == "__main__":
    main()
