"""Where things lie on a host, and the format of what this collection stores there."""

import hashlib
import json
import os
import re
import tempfile
from typing import Any, Dict, Optional

from ._commands import HostError

CONFIG_FOLDER = "/etc/slurm"
SLURM_CONF = CONFIG_FOLDER + "/slurm.conf"
SLURMDBD_CONF = CONFIG_FOLDER + "/slurmdbd.conf"
# Where slurmd and sackd keep what a controller serves them, and how a host's own slurm.conf then begins.
SERVED_FOLDER = "/run/slurm/conf"
STUB_HEADER = "# Managed by hpcops.slurm. The controller serves this file.\n"
# Among several controllers: which config a host has, and in the state folder which one the state goes with.
GENERATION = CONFIG_FOLDER + "/generation"
STATE_GENERATION = "hpcops-slurm.generation"

MUNGE_KEY = "/etc/munge/munge.key"
DATABASE_PASSWORD = CONFIG_FOLDER + "/slurmdbd-password.conf"
SECRETS = {
    "munge_key": MUNGE_KEY,
    "auth_key": CONFIG_FOLDER + "/slurm.key",
    "jwt_key": CONFIG_FOLDER + "/jwt_hs256.key",
    "database_password": DATABASE_PASSWORD,
}

HOME = "/var/lib/hpcops-slurm"
MANIFEST = HOME + "/manifest.json"
RECORD = HOME + "/cluster.json"
LOCK = HOME + "/lock.json"
APPLIED_CONF = HOME + "/slurm.conf"
WRITTEN = HOME + "/written"
PREVIOUS = HOME + "/previous"
ORIGINAL = HOME + "/original"
FORMAT = 1

ARMOR = "-----BEGIN PGP PUBLIC KEY BLOCK-----"


def digest(content: bytes) -> str:
    """Salted with a label, so that the digest of a key is of no use to anything else that hashes it."""
    return hashlib.sha256(b"hpcops.slurm\0" + content).hexdigest()[:32]


def without_passwords(text: str) -> str:
    """A slurmdbd.conf or acct_gather.conf that someone else wrote holds the password itself."""
    return re.sub(r"(?i)((?:StoragePass|InfluxDBPass|IPMIPassword)\s*=).*", r"\1(hidden)", text)


def repository_digest(repository: Optional[Dict[str, str]]) -> Optional[str]:
    return digest(dumps(repository).encode()) if repository else None


def read_text(path: str) -> Optional[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as source:
            return source.read()
    except FileNotFoundError:
        return None


def load(path: str) -> Dict[str, Any]:
    """Read one of our JSON files; an absent one is empty."""
    text = read_text(path)
    if text is None:
        return {}
    try:
        stored = dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise HostError(f"{path} is damaged ({error}). Restore it, or remove it to have it written anew.") from error
    if stored.get("format") != FORMAT:
        raise HostError(f"{path} has format {stored.get('format')}, not {FORMAT}. Use a newer hpcops.slurm.")
    return stored


def dumps(value: Dict[str, Any]) -> str:
    return json.dumps(dict(value, format=FORMAT), indent=1, sort_keys=True) + "\n"


def store(path: str, value: Dict[str, Any]) -> None:
    with tempfile.NamedTemporaryFile("w", dir=os.path.dirname(path), delete=False) as sink:
        sink.write(dumps(value))
        sink.flush()
        os.fsync(sink.fileno())
    os.rename(sink.name, path)
