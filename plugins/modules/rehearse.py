#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Try new Slurm files on a throw-away daemon."""

DOCUMENTATION = r"""
module: rehearse
short_description: Try new Slurm files on a throw-away daemon
description:
  - Starts the host's own C(slurmctld) or C(slurmd) on the new files, in private namespaces, and reports whether it
    refuses them. C(slurmctld) also gets a copy of the live state, which shows the jobs that the change would end.
  - Changes nothing, and does not fail for what it finds. It must run as root.
author:
  - hpcops.slurm maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Does the same in check mode.
    support: full
options:
  daemon:
    description: The daemon to try.
    type: str
    choices: [slurmctld, slurmd, slurmdbd]
    required: true
  config:
    description: Where slurm.conf is, or will be.
    type: path
    default: /etc/slurm/slurm.conf
  files:
    description:
      - The new text of each file, by absolute path, or V(null) for a file that will be removed.
      - Files that are not named are as on the host.
    type: dict
    default: {}
  node_name:
    description: The node that C(slurmd) runs as. Without it, C(slurmd) goes by the host's name.
    type: str
  timeout:
    description: The seconds that the daemon gets to start and answer.
    type: int
    default: 60
"""

EXAMPLES = r"""
- name: See what a new slurm.conf would do to the queue
  hpcops.slurm.rehearse:
    daemon: slurmctld
    files:
      /etc/slurm/slurm.conf: "{{ lookup('ansible.builtin.file', 'slurm.conf') }}"
  become: true
  register: rehearsal
  failed_when: rehearsal.fatal or rehearsal.unable or rehearsal.ended
"""

RETURN = r"""
fatal:
  description: The daemon's own words if it refuses to start on the files, else V(null).
  type: str
  returned: always
  sample: "fatal: Invalid node names in partition batch"
unable:
  description: Why no rehearsal could run, else V(null). When it is set, nothing is known of the files.
  type: str
  returned: always
jobs:
  description: The number of unfinished jobs, or V(null) if unknown. The waiting tasks of an array count as one.
  type: int
  returned: always
ended:
  description: The running or pending jobs that the change would end or requeue.
  type: list
  elements: dict
  returned: always
  contains:
    id:
      description: The job as C(squeue) names it, such as V(12), V(13_2) or V(13_[3-9]).
      type: str
    user:
      description: Its owner's name.
      type: str
    state:
      description: Its state now, such as V(RUNNING) or V(PENDING).
      type: str
    seconds_running:
      description: How long it has run.
      type: int
    nodes:
      description: Its nodes, as a hostlist. Empty for a pending job.
      type: str
    partition:
      description: Its partition.
      type: str
    reason:
      description: Slurm's words.
      type: str
"""

import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._rehearsal import controller, database, node
from ..module_utils._rehearsal.stage import Request


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "daemon": {"type": "str", "choices": ["slurmctld", "slurmd", "slurmdbd"], "required": True},
            "config": {"type": "path", "default": "/etc/slurm/slurm.conf"},
            "files": {"type": "dict", "default": {}},
            "node_name": {"type": "str"},
            "timeout": {"type": "int", "default": 60},
        },
        supports_check_mode=True,
    )
    params = module.params
    for path, text in [(params["config"], None), *params["files"].items()]:
        if not os.path.isabs(path):
            module.fail_json(msg=f"{path!r} in config or files is a relative path; start it with /")
        if not (text is None or isinstance(text, str)):
            module.fail_json(msg=f"files[{path!r}] is a {type(text).__name__}; give the file's text, or null")
    if params["timeout"] < 1:
        module.fail_json(msg=f"timeout is {params['timeout']}; give 1 or more seconds")
    files = {os.path.normpath(path): text for path, text in params["files"].items()}
    request = Request(os.path.normpath(params["config"]), files, params["timeout"])
    if params["daemon"] == "slurmctld":
        verdict = controller.rehearse(request)
    elif params["daemon"] == "slurmdbd":
        verdict = database.rehearse(request)
    else:
        verdict = node.rehearse(request, params["node_name"])
    module.exit_json(changed=False, **{**verdict._asdict(), "ended": [dict(job._asdict()) for job in verdict.ended]})


if __name__ == "__main__":
    main()
