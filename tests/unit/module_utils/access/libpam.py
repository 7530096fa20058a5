"""Put a stack to this machine's own libpam, from a folder of the test's."""

import ctypes
import glob
import re
from ctypes import POINTER, byref, c_char_p, c_int, c_void_p

from plugins.module_utils._access.gate import MODULE

_PAM, _LIBC = ctypes.CDLL("libpam.so.0"), ctypes.CDLL(None)
_LIBC.calloc.restype = c_void_p
_ECHO = glob.glob("/usr/lib*/**/security/pam_echo.so") + glob.glob("/usr/lib*/security/pam_echo.so")


class _Message(ctypes.Structure):
    _fields_ = (("style", c_int), ("text", c_char_p))


def ask(folder, files, function, user, adoption="perm_denied"):
    """Return the result, and what the rules that ran have said. pam_systemd only says its name."""
    assert _ECHO, "Linux-PAM's modules are missing"
    for name, text in files.items():
        text = text.replace(MODULE, f"pam_debug.so acct={adoption}").replace("pam_systemd.so", "pam_echo.so systemd")
        # Only Debian's libpam knows @include.
        text = re.sub(r"(?m)^@include (.*)", r"account include \1\nsession include \1", text)
        (folder / name).write_text(re.sub(r"(include|substack)\s+", rf"\1 {folder}/", text))
    said = []

    @ctypes.CFUNCTYPE(c_int, c_int, POINTER(POINTER(_Message)), POINTER(c_void_p), c_void_p)
    def converse(count, messages, answers, _):
        said.extend(messages[index].contents.text.decode() for index in range(count))
        answers[0] = _LIBC.calloc(count, 16)
        return 0

    handle, conversation = c_void_p(), (c_void_p * 2)(ctypes.cast(converse, c_void_p), None)
    assert _PAM.pam_start_confdir(b"sshd", user.encode(), conversation, bytes(folder), byref(handle)) == 0
    result = getattr(_PAM, function)(handle, 0)
    _PAM.pam_end(handle, result)
    return result, said
