"""Where a distribution keeps collectd's config, and what a site has put in it."""

import fnmatch
import glob
import os
import re
from typing import Dict, Iterator, NamedTuple

from ._layout import read_text

FILE_NAME = "hpcops-slurm.conf"


class Layout(NamedTuple):
    main: str
    folder: str

    @property
    def ours(self) -> str:
        return f"{self.folder}/{FILE_NAME}"


LAYOUTS = {
    "debian": Layout("/etc/collectd/collectd.conf", "/etc/collectd/collectd.conf.d"),
    "el": Layout("/etc/collectd.conf", "/etc/collectd.d"),
}

_FLAGS = re.IGNORECASE | re.MULTILINE
_INCLUDE = re.compile(r'^[ \t]*(?:Include[ \t]+"([^"\n]+)"|<Include[ \t]+"([^"\n]+)"[ \t]*>([^<]*)</Include>)', _FLAGS)
_FILTER = re.compile(r'^[ \t]*Filter[ \t]+"([^"\n]+)"', _FLAGS)
_LOAD = re.compile(r'^[ \t]*<?LoadPlugin[ \t]+"?(\w+)', _FLAGS)
_BLOCK = re.compile(r'^[ \t]*<Plugin[ \t]+"?(\w+)', _FLAGS)
_AUTO_LOAD = re.compile(r'^[ \t]*AutoLoadPlugin[ \t]+"?(true|yes|on)\b', _FLAGS)


def config_texts(main: str) -> Dict[str, str]:
    """Every file that collectd reads, by its real path."""
    texts: Dict[str, str] = {}
    waiting = [main]
    while waiting:
        path = os.path.realpath(waiting.pop())
        if path not in texts:
            texts[path] = read_text(path) or ""
            for plain, in_block, body in _INCLUDE.findall(texts[path]):
                waiting += _included(plain or in_block, (_FILTER.findall(body) or ["*"])[-1])
    return texts


def loaded_plugins(texts: Dict[str, str]) -> Dict[str, str]:
    """Each plugin, and the file and line that load it."""
    patterns = [_LOAD, _BLOCK] if any(map(_AUTO_LOAD.search, texts.values())) else [_LOAD]
    return {
        match.group(1).lower(): f"{path}, line {number}"
        for path, text in texts.items()
        for number, line in enumerate(text.splitlines(), 1)
        for match in (pattern.match(line) for pattern in patterns)
        if match
    }


def _included(pattern: str, name_filter: str) -> Iterator[str]:
    for found in glob.glob(pattern):
        below = [os.path.join(folder, name) for folder, __, names in os.walk(found) for name in names]
        for path in below or [found]:
            name = os.path.basename(path)
            if os.path.isfile(path) and not name.startswith(".") and fnmatch.fnmatch(name, name_filter):
                yield path
