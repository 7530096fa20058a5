"""Move one host to the Slurm that it has fetched, with its daemons stopped meanwhile."""

from base64 import b64decode
from typing import Any, Dict, List, Optional

from .. import _spank_plugin
from .._commands import HostError
from . import daemons
from .packages import Packages, discard


def switch(
    repository: Optional[Dict[str, str]], plugin: Optional[Dict[str, Any]], services: List[Dict[str, Any]], version: str
) -> List[str]:
    """Return the daemons that it stopped. `services` are those that may run already; the others wait their turn."""
    packages, stopped = Packages(), []
    pending = packages.pending()
    if pending:
        packages.set_repository(repository)
        stopped = daemons.stop()
        try:
            packages.install()
        except HostError:
            if packages.pending() == pending and packages.version:
                daemons.start(services)
            raise
    if packages.version != version:
        raise HostError(f"it has Slurm {packages.version}, and its download of {version} has gone. Run again.")
    if plugin:
        # By a rename, so that running steps keep the one that they have loaded.
        supply, path = plugin["supply"], packages.plugin_path(plugin["path"])
        _spank_plugin.place(plugin["build"], path, supply["packages"], b64decode(supply["content"]) or None)
    discard()
    return stopped
