# GNU General Public License v3.0 or later (see LICENSE)
"""The hosts of one stage of a run."""

DOCUMENTATION = r"""
name: stage
short_description: The hosts of one stage of a run
description:
  - Tells the C(hpcops.slurm.site) playbook which hosts a stage has. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  _terms:
    description: The stage. Of several, the first that has hosts counts.
    required: true
  pattern:
    description: Return a host pattern, which unlike a list may match nothing.
    type: bool
    default: false
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._ansible import current_run
from ..plugin_utils._progress import Progress

_NO_HOSTS = "!all"


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **options: Any) -> list[str]:
        run = current_run()
        hosts = next(filter(None, map(Progress(run).hosts, map(str, terms))), []) if run.get("run") else []
        return hosts or ([_NO_HOSTS] if options.get("pattern") else [])
