# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation that the checker modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  slurm_version:
    description:
      - The Slurm to judge by, such as V("24.11") or V("24.11.5"). Write it in quotes.
      - The default is the version found on the host, or else the newest release that the checker knows.
    type: str
attributes:
  check_mode:
    description: Runs the same in check mode.
    support: full
  diff_mode:
    description: Changes nothing, so there is no difference to show.
    support: none
"""

    LUA = r"""
options:
  lua_version:
    description:
      - The Lua that the target Slurm links. The default is the one that the host's Slurm links.
      - If neither is known, any version's syntax passes, and what Lua 5.1 refuses is a warning.
    type: str
    choices: ["5.1", "5.2", "5.3", "5.4"]
notes:
  - The script is read, and tried out in a sandbox where the host has Lua's library. No command, file access or C module
    of the script's is ever run.
  - A comment such as C(-- check:ignore RULE) on a finding's line drops that finding.
  - A script may have 1 MiB.
"""
