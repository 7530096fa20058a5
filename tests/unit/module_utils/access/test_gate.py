import grp
import pwd
import random

import pytest

from plugins.module_utils._access.gate import remembered_accounts, with_gate, without_gate
from plugins.module_utils._access.stack import parse
from plugins.module_utils._commands import HostError
from tests.unit.module_utils.access.libpam import ask
from tests.unit.module_utils.access.stacks import DEBIAN, EL

# Accounts that every Linux has: an administrator by group, the one that Ansible uses, and a user.
ADMIN, ANSIBLE, USER = "daemon", "bin", "nobody"
REQUEST = {
    "admin_groups": ["hpc admins", grp.getgrgid(pwd.getpwnam(ADMIN).pw_gid).gr_name],
    "admin_users": [],
    "options": {"action_adopt_failure": "deny"},
}
CONTROLS = ["required", "requisite", "sufficient", "optional", "[default=reset]", "[success=done default=bad]"]
CONTROLS += ["[success=1 default=ignore]", "[success=ok default=2]"]


def gated(files):
    return files | {"sshd": with_gate(files["sshd"], REQUEST, [ANSIBLE], files.__getitem__)}


def random_files(seed):
    chance = random.Random(seed)

    def rules(name, includes):
        lines = []
        for index in range(chance.randint(1, 4)):
            result = chance.choice(["success", "success", "success", "perm_denied", "ignore", "new_authtok_reqd"])
            lines.append(f"account {chance.choice(CONTROLS)} pam_debug.so acct={result}\n")
            lines.append(f"Session\t{chance.choice(CONTROLS)} \\\n  pam_echo.so {name}{index} # why\n")
        for other in includes:
            lines += chance.choice(
                [[f"@include {other}\n"], [f"account substack {other}\n", f"session include {other}\n"]]
            )
        lines += ["-session optional pam_systemd.so\n"] * chance.randint(0, 1) + ["\n", "# a comment \\\n"]
        return "".join(chance.sample(lines, len(lines)))

    ending = "session optional pam_permit.so\n" * 2 + "session [default=ignore] pam_permit.so\n"
    return {"sshd": rules("a", ["b"]) + ending, "b": rules("b", ["c"]), "c": rules("c", [])}


@pytest.mark.parametrize("seed", range(4))
def test_gate_only_refuses_whatever_the_stack(seed, tmp_path):
    results = set()
    for files in map(random_files, range(seed * 25, seed * 25 + 25)):
        before, after = ask(tmp_path, files, "pam_acct_mgmt", USER)[0], gated(files)
        results.add(before == 0)
        assert without_gate(after["sshd"]) == files["sshd"]
        assert ask(tmp_path, after, "pam_acct_mgmt", USER)[0] not in (0, 12)  # 12 asks for a new password.
        for user, adoption in ((USER, "success"), (USER, "ignore"), (ADMIN, "perm_denied"), (ANSIBLE, "perm_denied")):
            assert ask(tmp_path, after, "pam_acct_mgmt", user, adoption)[0] == before
    assert results == {True, False}


def test_user_meets_the_same_session_rules_less_pam_systemd(tmp_path):
    for files in map(random_files, range(100)):
        _, before = ask(tmp_path, files, "pam_open_session", USER)
        assert ask(tmp_path, gated(files), "pam_open_session", USER)[1] == [it for it in before if it != "systemd"]


@pytest.mark.parametrize("files", [DEBIAN, EL], ids=["debian", "el"])
def test_administrators_keep_their_systemd_session(files, tmp_path):
    for user in ("root", ADMIN, ANSIBLE):
        assert ask(tmp_path, gated(files), "pam_open_session", user) == (0, ["systemd"])
    assert ask(tmp_path, gated(files), "pam_open_session", USER) == (0, [])


def test_sufficient_rule_of_el_does_not_pass_the_gate_by(tmp_path):
    def enters(user, adoption="perm_denied"):
        return ask(tmp_path, gated(EL), "pam_acct_mgmt", user, adoption)[0] == 0

    assert [enters(USER), enters(USER, "success"), enters("root"), enters(ADMIN)] == [False, True, True, True]
    assert not enters(ANSIBLE), "the site refuses this account, and an exemption must not undo that"


def test_auth_and_account_rules_are_never_copied():
    text = gated(EL | {"sshd": "@include password-auth\n"})["sshd"]
    assert "auth include password-auth\naccount include password-auth\n" in text
    assert "pam_localuser" not in text


def test_edits_outside_the_blocks_stay_and_those_inside_go():
    text = gated(DEBIAN)["sshd"]
    assert remembered_accounts(text) == [ANSIBLE]
    edited = text.replace("default=die", "default=ignore").replace("force revoke", "revoke") + "# ours\n"
    assert without_gate(edited) == DEBIAN["sshd"].replace("force revoke", "revoke") + "# ours\n"
    with pytest.raises(HostError, match="without its partner"):
        without_gate(text.replace("# END hpcops.slurm\n", "", 1))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sshd": "session required pam_permit.so\n"}, "no account rules"),
        ({"postlogin": "session include postlogin\n"}, "circle"),
        ({"postlogin": "#\nsesion required pam_permit.so\n"}, "postlogin, line 2 is no PAM rule"),
        ({"postlogin": "session required \\\n"}, "middle of a rule"),
        ({"postlogin": "session [default=1] pam_permit.so\n"}, "jumps past"),
        (
            {"postlogin": "session substack password-auth\n", "sshd": "account required x\nsession include postlogin"},
            "sshd alone",
        ),
        ({"postlogin": "session sufficient pam_systemd.so\n"}, "sshd alone"),
        ({"password-auth": "-account required /lib64/security/pam_slurm_adopt.so\n"}, "line 1 loads pam_slurm_adopt"),
    ],
)
def test_stack_that_cannot_be_edited_safely_is_refused(changes, words):
    with pytest.raises(HostError, match=words):
        gated(EL | changes)


def test_parser_keeps_every_byte():
    for text in (text for seed in range(100) for text in random_files(seed).values()):
        assert "".join(rule.text for rule in parse(text, "file")) == text
