import signal

import pytest

from plugins.module_utils._commands import HostError
from plugins.module_utils._core_states import ask


@pytest.fixture(params=[signal.SIG_DFL, signal.SIG_IGN], ids=["default", "SIGCHLD ignored"], autouse=True)
def child_signal(request):
    before = signal.signal(signal.SIGCHLD, request.param)
    yield
    assert signal.signal(signal.SIGCHLD, before) == request.param


def test_output_and_arguments_stay_as_they_are():
    assert ask(["printf", "%s\n", "a  $HOME", "0"], 30) == "a  $HOME\n0\n"
    assert ask(["true"], 30) == ""


@pytest.mark.parametrize(
    ("command", "seconds", "message"),
    [
        (["sh", "-c", "echo 0; echo why >&2; exit 3"], 30, r"sh failed \(why\)"),
        (["no-such-program"], 30, "is not installed"),
        (["sleep", "600"], 0.05, "no answer in 0.05 s"),
    ],
)
def test_a_failure_says_why(command, seconds, message):
    with pytest.raises(HostError, match=message):
        ask(command, seconds)
