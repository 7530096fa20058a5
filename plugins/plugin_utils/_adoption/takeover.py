"""What site.yml does differently for a cluster that someone else set up."""

import re
from typing import Any

from ...module_utils._grammar import include_path
from ...module_utils._layout import CONFIG_FOLDER, SLURM_CONF, digest

_INCLUDE = re.compile(r"^include[ \t]+([^\s#]+).*$", re.IGNORECASE | re.MULTILINE)
_CLUSTER_NAME = re.compile(r'^\s*clustername\s*=\s*"?([^\s#"]+)', re.IGNORECASE | re.MULTILINE)


def with_includes(memory: dict[str, Any], new: dict[str, str | None]) -> dict[str, str | None]:
    """The files on disk, each with the text of the includes that `new` drops, so that only true changes show."""
    if "foreign" not in memory:
        return dict(memory["texts"])
    unused, digests = dict(memory["foreign"]["texts"]), memory["foreign"]["further"]
    clusters = _CLUSTER_NAME.findall("\n".join(unused.values()))

    def inlined(text: str, kept: list[str]) -> str:
        def replace(line: re.Match[str]) -> str:
            path = include_path(line[1], SLURM_CONF, clusters[-1] if clusters else "")
            return inlined(unused.pop(path), kept) if path in unused and line[1] not in kept else line[0]

        return _INCLUDE.sub(replace, text)

    def on_disk(name: str, wanted: str) -> str | None:
        if digests.get(name) == digest(wanted.encode()):
            return wanted
        text = memory["texts"].get(name) or unused.get(f"{CONFIG_FOLDER}/{name}")
        return text and inlined(text, _INCLUDE.findall(wanted))

    return {name: on_disk(name, text or "") for name, text in new.items()}
