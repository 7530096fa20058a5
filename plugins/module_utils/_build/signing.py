"""The repository's signing key. It reaches gpg on standard input and lives in a keyring for one command only."""

import os
from typing import Optional, Sequence

from .._commands import HostError
from .logs import Shell

_RSA = "1"
_KEYRING = """
set -e
GNUPGHOME=$(mktemp -d); export GNUPGHOME
trap 'gpgconf --kill gpg-agent; rm -rf "$GNUPGHOME"' EXIT
IFS= read -r passphrase
printf %s "$passphrase" >"$GNUPGHOME/passphrase"
printf '%s\\n' batch quiet 'pinentry-mode loopback' 'digest-algo SHA256' 'cert-digest-algo SHA256' \\
    "passphrase-file $GNUPGHOME/passphrase" >"$GNUPGHOME/gpg.conf"
"""
_GENERATE = """
gpg --passphrase '' --quick-generate-key 'Slurm RPM repository' rsa4096 sign never
gpg --passphrase '' --armor --export-secret-keys
"""
_DESCRIBE = """
gpg --import
echo trial | gpg --detach-sign >/dev/null
gpg --with-colons --list-secret-keys
gpg --armor --export
"""
_SIGN_RPMS = """
gpg --import
rpmsign --define "_gpg_name $0" --define '_gpg_digest_algo sha256' --resign "$@" >/dev/null
gpg --armor --export >"$GNUPGHOME/public"
rpmkeys --dbpath "$GNUPGHOME/rpm" --import "$GNUPGHOME/public"
rpmkeys --dbpath "$GNUPGHOME/rpm" --define '_pkgverify_level all' --checksig "$@" >&2
"""
_SIGN_FILE = """
gpg --import
gpg --local-user "$0" --armor --detach-sign "$1"
"""


class Signer:
    """Making one proves that the key can sign, which is best known before the compile."""

    def __init__(self, shell: Shell, directory: str, supplied: Optional[str], passphrase: Optional[str]) -> None:
        self.shell = shell
        self.stdin = f"{passphrase or ''}\n{supplied or self._kept_key(directory)}"
        origin = "slurm_build.signing_key" if supplied else f"The key in {directory}/signing"
        failure = (
            f"{origin} cannot sign. It must be the output of `gpg --armor --export-secret-keys`, "
            "with any passphrase in slurm_build.signing_passphrase."
        )
        listing, begin, rest = self._run(failure, _DESCRIBE).partition("-----BEGIN")
        records = [line.split(":") for line in listing.splitlines()]
        if [record[3] for record in records if record[0] == "sec"] != [_RSA]:
            raise HostError(f"{origin} must hold exactly one key, and that RSA: EL 8's rpm cannot check Ed25519.")
        self.fingerprint = next(record[9] for record in records if record[0] == "fpr")
        self.public_key = begin + rest

    def sign_rpms(self, rpms: Sequence[str]) -> None:
        self._run("Could not sign the RPMs:", _SIGN_RPMS, self.fingerprint, *rpms)

    def sign_file(self, path: str) -> None:
        self._run(f"Could not sign {os.path.basename(path)}:", _SIGN_FILE, self.fingerprint, path)

    def _run(self, failure: str, script: str, *arguments: str) -> str:
        return self.shell.read(failure, ["sh", "-c", _KEYRING + script, *arguments], self.stdin)

    def _kept_key(self, directory: str) -> str:
        path = os.path.join(directory, "signing", "key.asc")
        if not os.path.exists(path):
            key = self.shell.read("Could not generate a signing key:", ["sh", "-c", _KEYRING + _GENERATE], "\n")
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            with open(os.open(path + "~", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as sink:
                sink.write(key)
            os.rename(path + "~", path)
        with open(path, encoding="utf-8") as stream:
            return stream.read()
