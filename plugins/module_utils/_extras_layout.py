"""Where the site's scripts and further files lie on a host."""

import posixpath

from ._layout import CONFIG_FOLDER, HOME

SCRIPT_FOLDER = CONFIG_FOLDER + "/scripts"
# "files": the names of the further config files. "runners": those of the runners that have ever been deployed.
INDEX = HOME + "/extras.json"


def is_runner(path: str) -> bool:
    """Daemons and week-long steps remember such a path, so the file must outlive the setting that names it."""
    return posixpath.dirname(path) == SCRIPT_FOLDER
