# GNU General Public License v3.0 or later (see LICENSE)
"""Whether a host has a part in the stage that is next."""

DOCUMENTATION = r"""
name: in_turn
short_description: Whether a host has a part in the next stage
description:
  - Serves the roles in a play of the user's own. It is internal, and may change in any release.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  _input:
    description: The host's inventory name.
    type: str
    required: true
"""

from collections.abc import Callable

from ansible import constants

from ..plugin_utils._roles.play import Notes


class TestModule:
    def tests(self) -> dict[str, Callable[[str], bool]]:
        return {"in_turn": Notes(constants.DEFAULT_LOCAL_TMP).has_turn}
