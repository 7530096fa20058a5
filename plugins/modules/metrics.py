#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Have collectd report a cluster's cores, GPUs, nodes and jobs."""

DOCUMENTATION = r"""
module: metrics
short_description: Have collectd report a cluster's cores, GPUs, nodes and jobs
description:
  - Installs collectd, the core-states plugin and one config file, or removes the last two.
  - The one step of the C(hpcops.slurm.metrics) role. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  request:
    description: The config and the plugin's code, which the action plugin makes of C(slurm_metrics). Without it,
      they are removed.
    type: dict
"""

EXAMPLES = r"""
- name: Report the cluster's state
  ansible.builtin.import_role:
    name: hpcops.slurm.metrics
"""

from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import _collectd
from ..module_utils._collectd_state import in_effect, request_digest
from ..module_utils._entry import finish
from ..module_utils._exclusive import exclusive
from ..module_utils._layout import read_text


def _run(module: AnsibleModule) -> Dict[str, Any]:
    request = module.params["request"]
    if in_effect() == request_digest(request):
        return {"changed": False}
    diff = [
        {"before_header": path, "after_header": path, "before": read_text(path) or "", "after": text or ""}
        for path, text in _collectd.wanted_files(request).items()
        if module._diff and path.endswith(".conf")
    ]
    notes = []
    if not module.check_mode:
        with exclusive():
            if request:
                notes = _collectd.deploy(request)
            else:
                _collectd.withdraw()
    return {"changed": True, "diff": diff, "notes": notes}


def main() -> None:
    module = AnsibleModule({"request": {"type": "dict"}}, supports_check_mode=True)
    finish(module, lambda: _run(module))


if __name__ == "__main__":
    main()
