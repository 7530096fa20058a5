"""The secrets that variables supply. No message here may quote a value: a key in the wrong variable is still a key."""

import base64
import binascii
import re
import secrets
from collections.abc import Callable
from typing import Any

from ..module_utils._database import password_line
from ..module_utils._grammar import GrammarError
from ._extras.files import secret_contents
from ._input import Files
from ._inventory import Source
from ._refusal import BadInput

PASSWORD = "database_password"
TITLES = {
    "munge_key": "munge key",
    "auth_key": "auth/slurm key",
    "jwt_key": "JWT key",
    PASSWORD: "database password",
}
_KEY_BYTES = range(32, 65537)
_NEW_KEY_BYTES = 128


def new_secret(name: str) -> bytes:
    return password_line(secrets.token_hex(24)) if name == PASSWORD else secrets.token_bytes(_NEW_KEY_BYTES)


def supplied_secret(name: str, source: Source, controller: str, files: Files) -> bytes | None:
    """The content of the secret's file, if a variable gives it."""
    written = source.written(controller)

    def value(variable: str) -> Any:
        return source.value(controller, variable) if variable in written else None

    # The secrets of slurm_files go by their paths.
    if name.startswith("/"):
        return secret_contents(value("slurm_files"), files).get(name)
    return _password(value) if name == PASSWORD else _key("slurm_" + name, value, files)


def _key(variable: str, value: Callable[[str], Any], files: Files) -> bytes | None:
    path, encoded = value(variable), value(variable + "_base64")
    if path and encoded:
        raise BadInput(f"{variable} and {variable}_base64 are both set; keep one.")
    if path and not (isinstance(path, str) and (re.fullmatch(r"[\w./~-]+\.key", path) or files.exists(path))):
        raise BadInput(
            f"{variable} names no file beside the inventory or in the current folder; "
            f"if it is the key itself, put it in {variable}_base64."
        )
    if not path and not encoded:
        return None
    try:
        key = files.binary(path, variable) if path else base64.b64decode("".join(str(encoded).split()), validate=True)
    except (binascii.Error, ValueError):
        raise BadInput(f"{variable}_base64 is not base64; make it with: base64 FILE") from None
    if len(key) not in _KEY_BYTES:
        raise BadInput(
            f"{variable}{'' if path else '_base64'} has {len(key)} bytes, but a key takes from "
            f"{_KEY_BYTES[0]} to {_KEY_BYTES[-1]}; make one with: head -c 128 /dev/urandom"
        )
    return key


def _password(value: Callable[[str], Any]) -> bytes | None:
    config = value("slurmdbd_config")
    given = {"slurm_database_password": value("slurm_database_password")}
    if isinstance(config, dict):
        given |= {f"slurmdbd_config.{key}": item for key, item in config.items() if key.lower() == "storagepass"}
    given = {where: item for where, item in given.items() if item is not None}
    if len(given) > 1:
        raise BadInput(f"{' and '.join(given)} are both set; keep one.")
    for where, password in given.items():
        # YAML would already have turned 0123 or 1.10 into another number.
        if not isinstance(password, str) or not password.strip("\r\n"):
            raise BadInput(f"{where} is empty or is not text; put the password in quotes.")
        try:
            return password_line(password.strip("\r\n"))
        except GrammarError:
            raise BadInput(
                f"{where} holds a double quote, a control character or a final backslash, which slurmdbd.conf "
                "cannot; choose another password."
            ) from None
    return None
