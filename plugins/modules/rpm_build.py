#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Build Slurm and PMIx RPMs and publish them in a signed repository."""

DOCUMENTATION = r"""
module: rpm_build
short_description: Build Slurm and PMIx RPMs and publish them in a signed repository
description:
  - Builds nothing if the repository holds a build of the same inputs.
  - The build runs detached from the connection. The task follows it, and a later run picks it up again.
author: hpcops.slurm maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Says whether a build is due, and starts none.
    support: full
options:
  build:
    description: The value of C(slurm_build). Its keys are described in docs/build.md.
    type: dict
    default: {}
  request:
    description: Internal. O(build) as the action plugin has checked it.
    type: dict
  step:
    description: Internal. What the action plugin wants of this call.
    type: str
    choices: [look, start, follow]
    default: look
  uploads:
    description: Internal. The paths of uploaded sources, by checksum.
    type: dict
    default: {}
  signing_key:
    description: Internal. The text of a supplied secret key.
    type: str
  signing_passphrase:
    description: Internal. The passphrase of that key.
    type: str
  hidden:
    description: Internal. Texts in O(request) to keep out of results and logs.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Build for Rocky 8 on any host with Podman
  hpcops.slurm.rpm_build:
    build:
      container: {engine: podman, image: "docker.io/rockylinux/rockylinux:8"}
"""

RETURN = r"""
slurm:
  description: Slurm's version and release.
  type: str
  returned: when the build exists
  sample: 25.11.6-202601011200
pmix:
  description: PMIx's version and release, or null without PMIx.
  type: str
  returned: when the build exists
repository:
  description: The repository's folder on the builder.
  type: str
  returned: when the build exists
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._build import state
from ..module_utils._build.request import decode
from ..module_utils._entry import finish


def _take_step(params: Dict[str, Any], check_mode: bool) -> Dict[str, Any]:
    request = decode(params["request"])
    if params["step"] == "start":
        return state.start(request, params["uploads"], params["signing_key"], params["signing_passphrase"])
    return state.look(request, params["step"] == "follow", check_mode)


def main() -> None:
    module = AnsibleModule(
        {
            "build": {"type": "dict", "default": {}},
            "request": {"type": "dict"},
            "step": {"type": "str", "choices": ["look", "start", "follow"], "default": "look"},
            "uploads": {"type": "dict", "default": {}},
            "signing_key": {"type": "str", "no_log": True},
            "signing_passphrase": {"type": "str", "no_log": True},
            "hidden": {"type": "list", "elements": "str", "default": [], "no_log": True},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: _take_step(module.params, module.check_mode))


if __name__ == "__main__":
    main()
