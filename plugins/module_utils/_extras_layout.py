"""Where the site's scripts and further files lie on a host."""

import posixpath
from typing import Any, Dict, List

from ._grammar import INCLUDE, Line, include_path, scan
from ._layout import CONFIG_FOLDER, HOME, SLURM_CONF, read_text

SCRIPT_FOLDER = CONFIG_FOLDER + "/scripts"
# "files": the names of the further config files. "runners": those of the runners that have ever been deployed.
INDEX = HOME + "/extras.json"


def further_names(index: Dict[str, Any]) -> List[str]:
    """The further config files on this host: ours, and those that slurm.conf includes, which may become ours."""
    heads = (line.pairs[0] for line in scan(read_text(SLURM_CONF) or "") if isinstance(line, Line))
    paths = [include_path(value, SLURM_CONF) for key, value in heads if key == INCLUDE]
    beside = [path for path in paths if path.startswith(CONFIG_FOLDER + "/") and posixpath.isfile(path)]
    return [*index.get("files", []), *(posixpath.relpath(path, CONFIG_FOLDER) for path in beside)]


def is_runner(path: str) -> bool:
    """Daemons and week-long steps remember such a path, so the file must outlive the setting that names it."""
    return posixpath.dirname(path) == SCRIPT_FOLDER
