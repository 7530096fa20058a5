"""Put pam_slurm_adopt into the text of /etc/pam.d/sshd, and take it out again.

The gate comes first and can only refuse. So no `sufficient` or jump of the site's can pass it by, and whoever it
passes meets the site's rules just as before. No other file is edited, since authselect or pam-auth-update owns them.
"""

import json
import re
from typing import Any, Dict, List

from .._commands import HostError
from .sshd import BEGIN, SSHD
from .stack import ANY, KINDS, Reader, Rule, flatten, modules, parse

MODULE = "pam_slurm_adopt.so"
_SYSTEMD = "pam_systemd.so"
_END = "# END hpcops.slurm\n"
_REPLACED = "#replaced: "
_ACCOUNTS = "# Accounts that Ansible has used: "
_BLOCK = re.compile(f"^{BEGIN}.*\n(?:(?!{BEGIN}|{_END}).*\n)*{_END}", re.MULTILINE)
# It keeps the place of pam_systemd, so that jumps land where they did.
_NOTHING = "session [default=ignore] pam_permit.so\n"


def remembered_accounts(text: str) -> List[str]:
    return [name for names in re.findall(f"^{_ACCOUNTS}(.*)", text, re.MULTILINE) for name in _names(names)]


def without_gate(text: str) -> str:
    """The site's own file, with whatever it has changed outside our blocks."""
    own = _BLOCK.sub(lambda block: "".join(re.findall(f"^{_REPLACED}(.*\n)", block.group(), re.MULTILINE)), text)
    if BEGIN in own or _END in own:
        raise HostError(f"{SSHD} has a '{BEGIN}' or '{_END.strip()}' line without its partner; put it back.")
    return own


def with_gate(own: str, request: Dict[str, Any], accounts: List[str], read: Reader) -> str:
    """`accounts` keep access besides the request's administrators."""
    rules = parse(own if own.endswith("\n") else own + "\n", SSHD)
    _refuse_unfit(rules, read)
    tests = ["uid eq 0", *("user = " + _word(name) for name in sorted({*request["admin_users"], *accounts}))]
    tests += ["user ingroup " + _word(name) for name in request["admin_groups"]]
    options = "".join(f" {key}={value}" for key, value in sorted(request["options"].items()))
    gate = [f"{_ACCOUNTS}{json.dumps(sorted(accounts))}\n"] if accounts else []
    gate += [*_exemptions("account", tests), f"account [success=ignore ignore=ignore default=die] {MODULE}{options}\n"]

    texts = [_without_systemd(rule, read) for rule in rules]
    first = next(index for index, rule in enumerate(rules) if rule.kind)
    texts.insert(first, _block("a user needs a job here. See slurm_ssh_adopt", gate))
    systemd = next((rule for rule in flatten(rules, "session", read) if rule.module == _SYSTEMD), None)
    if systemd:
        lines = [*_exemptions("session", tests), "session [default=1] pam_permit.so\n", _line(systemd)]
        texts.append(_block("administrators are not adopted, and keep their systemd session", lines))
    return "".join(texts)


def _refuse_unfit(rules: List[Rule], read: Reader) -> None:
    if not list(flatten(rules, "account", read)):
        raise HostError(f"{SSHD} has no account rules, and so uses those of `other`; add `account include other`.")
    for rule in modules(rules, "account", read):
        if rule.module in (MODULE, "pam_slurm.so"):
            raise HostError(f"{rule.place} loads {rule.module} already; remove that rule, or unset slurm_ssh_adopt.")
    session = list(flatten(rules, "session", read))
    for rule in modules(rules, "session", read):
        if rule.module == _SYSTEMD and (rule not in session or rule.control not in ("optional", "required")):
            raise HostError(
                f"{rule.place} loads {_SYSTEMD}, which takes a login out of its job, in a way that cannot be "
                "undone for sshd alone. Make it `optional`, and reach it by `include` rather than `substack`."
            )
    for following, rule in enumerate(reversed(session)):
        if rule.longest_jump > following:
            raise HostError(f"{rule.place} jumps past the last session rule; mend it.")


def _without_systemd(rule: Rule, read: Reader) -> str:
    """pam_systemd would move an adopted login out of its job. An include that leads to it is written out."""
    session = list(flatten([rule], "session", read))
    if not any(inner.module == _SYSTEMD for inner in session):
        return rule.text
    lines = [_REPLACED + line + "\n" for line in rule.text[:-1].split("\n")]
    if rule.kind == ANY:
        others = [kind for kind in KINDS if kind != "session" and list(flatten([rule], kind, read))]
        lines += [f"{kind} include {rule.target}\n" for kind in others]
    lines += [_NOTHING if inner.module == _SYSTEMD else _line(inner) for inner in session]
    return _block(f"the same session rules, less {_SYSTEMD}", lines)


def _exemptions(kind: str, tests: List[str]) -> List[str]:
    """Whoever meets one of the tests jumps over the rule that follows them."""
    return [
        f"{kind} [success={len(tests) - index} default=ignore] pam_succeed_if.so quiet {test}\n"
        for index, test in enumerate(tests)
    ]


def _block(purpose: str, lines: List[str]) -> str:
    return "".join([f"{BEGIN}: {purpose}.\n", *lines, _END])


def _line(rule: Rule) -> str:
    return rule.text.rstrip("\n") + "\n"


def _word(name: str) -> str:
    return f"[{name}]" if " " in name else name


def _names(listing: str) -> List[str]:
    try:
        return [str(name) for name in json.loads(listing)]
    except (ValueError, TypeError) as error:
        raise HostError(f"{SSHD}: the line '{_ACCOUNTS}{listing}' is damaged; mend or remove it.") from error
