"""The new key while it waits, and the change of a key's file."""

import base64
import json
from typing import List

from .. import _files
from .._layout import HOME, SECRETS, WRITTEN, digest
from .._manifest import Manifest

FOLDER = HOME + "/rotation"
NEW_KEY = FOLDER + "/key"


def new_key() -> bytes:
    with open(NEW_KEY, "rb") as file:
        return file.read()


def is_installed(name: str) -> bool:
    return _files.read(SECRETS[name]) == new_key()


def install(name: str, manifest: Manifest) -> None:
    """Write the new key, and leave no old one for a rollback to bring back."""
    path, key = SECRETS[name], new_key()
    manifest.forget_previous(path)
    manifest.note(path, key)
    manifest.save()
    for target in (WRITTEN + path, path):
        write_like(path, target, key)


def write_like(model: str, path: str, content: bytes) -> None:
    access = _files.describe(model) or {"owner": "root", "mode": "0600"}
    _files.write(path, content, access["owner"], access["mode"])


def key_set(keys: List[bytes]) -> bytes:
    """A slurm.jwks that accepts all these keys, and signs with the first."""
    entries = [
        {"alg": "HS256", "kty": "oct", "kid": digest(key)[:12], "k": base64.urlsafe_b64encode(key).decode().rstrip("=")}
        for key in keys
    ]
    entries[0]["use"] = "default"
    return json.dumps({"keys": entries}).encode()
