"""A host's keys, config and records."""

import json
import os
from typing import IO, Any, Dict, List

from .. import _accounts, _files
from .._layout import APPLIED_CONF, CONFIG_FOLDER, MANIFEST, ORIGINAL, RECORD, SECRETS, SLURMDBD_CONF, WRITTEN
from .._manifest import Manifest
from . import bundles


def pack(sink: Any) -> None:
    paths = {*SECRETS.values(), MANIFEST, RECORD, APPLIED_CONF, *Manifest().files}
    paths.update(os.path.join(folder, name) for folder, __, names in os.walk(CONFIG_FOLDER) for name in names)
    with bundles.writing(sink) as bundle:
        for path in sorted(filter(os.path.isfile, paths)):
            with open(path, "rb") as file:
                bundles.add(bundle, path[1:], file)


def unpack(source: IO[bytes], keys: List[str], with_config: bool, account: Dict[str, Any], service: str) -> None:
    """Give a host the named keys, and what it lacks of Slurm's config folder.

    The files that site.yml writes come back only `with_config`, since any host that survived has newer ones.
    """
    saved = {"/" + member.name: (member, content.read()) for member, content in bundles.members(source)}
    ours = json.loads(saved[MANIFEST][1].decode())["files"] if MANIFEST in saved else {}
    manifest = Manifest()
    for path, (member, content) in saved.items():
        if path in SECRETS.values():
            wanted = path in map(SECRETS.get, keys)
        else:
            is_config = path.startswith(CONFIG_FOLDER + "/") or path in (RECORD, APPLIED_CONF)
            # What a new host has there came with a package.
            is_lacking = not manifest.services or not os.path.lexists(path)
            is_only_here = path not in ours or (path == SLURMDBD_CONF and service == "slurmdbd")
            wanted = is_config and is_lacking and (with_config or is_only_here)
        if not wanted:
            continue
        found = _files.read(path)
        if found not in (None, content):
            _files.write(ORIGINAL + path, found or b"", "root", "0600")
        for target in [path, WRITTEN + path] if path in ours else [path]:
            _files.write(target, content, _owner(member.uname, account), format(member.mode & 0o777, "04o"))
        if path in ours:
            manifest.note(path, content)
    # Only the keys of a host that has run count as the cluster's.
    manifest.services = sorted({*manifest.services, service})
    manifest.save()


def _owner(name: str, account: Dict[str, Any]) -> str:
    """A bare host has no accounts yet. site.yml gives its own files their owners later."""
    if name and _accounts.describe(name):
        return name
    return str(account["uid"]) if name == account["name"] else "root"
