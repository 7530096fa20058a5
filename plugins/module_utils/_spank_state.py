"""Whether a host's Lua SPANK plugin is in order.

Beside the installed lua.so, a host keeps a copy that Slurm was seen to load, named by a key for what it was made
from. The plugin is in order while the two are the same and the key is the wanted one.
"""

import glob
import os
from typing import Any, Dict, List

from . import _files
from ._layout import HOME

PROVEN = HOME + "/spank-lua"
_OUR_MARK = b"spank-lua.script"


def describe(plugin_folders: List[str]) -> Dict[str, Any]:
    """The survey's part. `path` is where Slurm finds the plugin, or would."""
    paths = [os.path.join(folder, "lua.so") for folder in plugin_folders]
    path = next(filter(os.path.exists, paths), paths[0] if paths else None)
    content = _files.read(path) if path else None
    copies = glob.glob(PROVEN + "/*")
    key = next((os.path.basename(copy) for copy in copies if _files.read(copy) == content), None)
    is_damaged = bool(copies) and not key
    is_foreign = content is not None and _OUR_MARK not in content and not is_damaged
    return {"path": path, "key": key, "is_foreign": is_foreign}
