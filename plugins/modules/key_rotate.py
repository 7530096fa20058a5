#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Do a host's part in a key rotation."""

DOCUMENTATION = r"""
module: key_rotate
short_description: Do a host's part in a key rotation
description:
  - Keeps the new key, and switches to it at the agreed moment or round by round.
  - A step of the C(hpcops.slurm.rotate_keys) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do.
    type: str
    choices: [begin, arm, commit, catch_up, advance, end]
    required: true
  arguments:
    description: What that step needs.
    type: dict
    required: true
  secrets:
    description: The new key, in base64, by name.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Run the playbook
  ansible.builtin.import_playbook: hpcops.slurm.rotate_keys
"""

from base64 import b64decode
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._rotation import steps

_STEPS = ["begin", "arm", "commit", "catch_up", "advance", "end"]


def _run(step: str, arguments: Dict[str, Any], secrets: Dict[str, str]) -> Dict[str, Any]:
    if secrets:
        arguments = dict(arguments, key=b64decode(secrets[arguments["name"]]))
    return dict(getattr(steps, step)(**arguments), changed=True)


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": _STEPS, "required": True},
            "arguments": {"type": "dict", "required": True},
            "secrets": {"type": "dict", "default": {}, "no_log": True},
        }
    )
    finish(module, lambda: _run(**module.params))


if __name__ == "__main__":
    main()
