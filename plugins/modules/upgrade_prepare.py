#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Fetch and try a new Slurm without installing it."""

DOCUMENTATION = r"""
module: upgrade_prepare
short_description: Fetch and try a new Slurm without installing it
description:
  - Downloads and unpacks the packages, compiles the Lua SPANK plugin for them, and rehearses their daemons.
  - A step of the C(hpcops.slurm.upgrade) playbook. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  step:
    description: What to do.
    type: str
    required: true
    choices: [fetch, compile, rehearse, discard]
  details:
    description: What the step needs to know.
    type: dict
    default: {}
  bundle:
    description: A tar file of the builder's RPMs, on the host.
    type: str
"""

EXAMPLES = r"""
- name: Upgrade the cluster
  ansible.builtin.import_playbook: hpcops.slurm.upgrade
"""

from base64 import b64encode
from typing import Any, Dict, List, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._upgrade import daemons, outlook, spank
from ..module_utils._upgrade.packages import Packages, discard
from ..module_utils._upgrade.rehearsal import rehearse


def _fetch(
    request: Dict[str, Any], spank_paths: List[str], plugin_folders: List[str], spool: str, bundle: Optional[str]
) -> Dict[str, Any]:
    packages = Packages()
    version = packages.fetch(request, bundle)
    return {
        "version": version,
        "pending": sorted(packages.pending()),
        "stopped": daemons.stopped(),
        "lost_plugins": outlook.lost_plugins(packages, version),
        "spank": outlook.spank_releases(packages, spank_paths, plugin_folders),
        "steps": outlook.step_protocols(spool) if spool else {},
    }


def _compile(build: str, path: str, sources: Dict[str, str], package: Optional[str], dry: bool) -> Dict[str, Any]:
    made = spank.supply(build, path, sources, package, dry)
    return {"build": build, "supply": {"packages": made.packages, "content": b64encode(made.content or b"").decode()}}


def _run(step: str, details: Dict[str, Any], bundle: Optional[str], check_mode: bool) -> Dict[str, Any]:
    with exclusive():
        if step == "fetch":
            return _fetch(bundle=bundle, **details)
        if step == "compile":
            return _compile(dry=check_mode, **details)
        if step == "rehearse":
            return rehearse(**details)
        discard()
        return {}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "required": True, "choices": ["fetch", "compile", "rehearse", "discard"]},
            "details": {"type": "dict", "default": {}},
            "bundle": {"type": "str"},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: _run(check_mode=module.check_mode, **module.params))


if __name__ == "__main__":
    main()
