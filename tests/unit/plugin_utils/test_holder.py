import os
import subprocess

from plugins.plugin_utils._holder import check_lock, this_run
from plugins.plugin_utils._refusal import Consent, Verdict


def is_refused(holder, now=0, allow=()):
    verdict = Verdict(Consent.of(allow))
    check_lock({"holder": holder, "expires": 100}, now, this_run(os.getpid()), verdict)
    return bool(verdict.errors)


def test_lock_holds_until_it_expires_or_is_named():
    alive = this_run(os.getpid())
    assert is_refused(alive)
    assert not is_refused(alive, now=101)
    assert not is_refused(alive, allow=["lock:" + alive["id"]])


def test_dead_holder_is_recognised_only_on_its_own_machine():
    with subprocess.Popen(["true"]) as process:
        pass
    assert not is_refused(this_run(process.pid))
    assert is_refused(this_run(process.pid) | {"machine": "elsewhere"})
