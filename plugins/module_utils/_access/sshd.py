"""sshd's PAM file."""

from .. import _files

SSHD = "/etc/pam.d/sshd"
# While a change is on trial, this is the file as it was.
BEFORE_TRIAL = SSHD + ".before-hpcops-slurm"
BEGIN = "# BEGIN hpcops.slurm"
ERRORS = "surrogateescape"


def current() -> str:
    return (_files.read(SSHD) or b"").decode(errors=ERRORS)


def write(text: str) -> None:
    found = _files.describe(SSHD) or {"owner": "root", "mode": "0644"}
    _files.write(SSHD, text.encode(errors=ERRORS), found["owner"], found["mode"])


def has_gate(text: str) -> bool:
    return BEGIN in text
