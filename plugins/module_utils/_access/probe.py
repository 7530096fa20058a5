"""Prove that PAM can load and run pam_slurm_adopt. An administrator's login jumps over it, and so cannot."""

import sys

from .._commands import HostError, run

_MODULE_UNKNOWN = "28"
# In a process of its own, since Slurm's library exits on a config that it cannot read.
_ASK_PAM = """
import ctypes
pam, handle = ctypes.CDLL("libpam.so.0", ctypes.RTLD_GLOBAL), ctypes.c_void_p()
decline = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 19)
conversation = (ctypes.c_void_p * 2)(ctypes.cast(decline, ctypes.c_void_p), None)
if pam.pam_start(b"sshd", b"nobody", conversation, ctypes.byref(handle)) == 0:
    print(pam.pam_acct_mgmt(handle, 0))
"""


def prove_module() -> None:
    result = run([sys.executable, "-I", "-c", _ASK_PAM])
    answer = result.stdout.strip().rpartition("\n")[2]
    if answer == _MODULE_UNKNOWN:
        raise HostError("PAM cannot load pam_slurm_adopt.so; reinstall its package. The system's log says why.")
    if not answer.isdigit():
        raise HostError(f"pam_slurm_adopt would end every user's login: {result.output[-500:] or 'it crashed'}")
