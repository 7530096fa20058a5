"""Fields and `slurm.*` names that the target Slurm lacks, or does not let a script set. It says nothing of either."""

from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Set, Tuple

from .._check.model import ERROR, WARNING, Finding
from .flow import Known
from .formats import is_number
from .program import Program
from .tree import Node, string
from .vocabulary import OWNERS, explain, types

ExtraFields = Mapping[str, Sequence[str]]
EXTRA_KEYS = {
    "job_desc": "request",
    "job_rec": "record",
    "partition": "partition",
    "reservation": "reservation",
    "slurm": "slurm",
}
_PATCHED = "remove it, or list it in extra_fields if your Slurm is patched"


def read_extra_fields(extra_fields: Optional[ExtraFields]) -> Dict[str, Set[str]]:
    """By owner. Raises ValueError."""
    extra: Dict[str, Set[str]] = {owner: set() for owner in EXTRA_KEYS.values()}
    for key, names in (extra_fields or {}).items():
        if key not in EXTRA_KEYS:
            raise ValueError(f"extra_fields has the key {key!r}; use one of {', '.join(EXTRA_KEYS)}")
        listed = [names] if isinstance(names, str) else names
        if not isinstance(listed, (list, tuple)) or not all(isinstance(name, str) for name in listed):
            raise ValueError(f"extra_fields.{key} is {names!r}; give a list of names")
        extra[EXTRA_KEYS[key]].update(listed)
    return extra


def check_fields(program: Program, release: str, extra: Mapping[str, Set[str]]) -> Iterator[Finding]:
    uses = [use for use in program.members(*OWNERS) if not any(use[2] in extra[owner] for owner in use[1])]
    # Only a request hands what is set to Slurm. The others keep it as any table does.
    kept = {(owner, name) for node, owners, name in uses if node.is_target for owner in owners if owner != "request"}
    tested = {name for node, __, name in uses if node.is_tested}
    for node, owners, name in uses:
        problem = None
        if node.is_target and owners == ["request"]:
            problem = _bad_write(node, name, release)
        elif node.is_target and "request" not in owners and name in types(owners[0], release):
            hint = "; set it in the job request" if owners == ["record"] else ""
            problem = ERROR, "read-only-field", f"{OWNERS[owners[0]]} is read-only, so Slurm ignores {node.text}{hint}"
        elif not node.is_target and not any(name in types(one, release) or (one, name) in kept for one in owners):
            problem = _bad_read(node, owners, name, release, name in tested)
        elif not node.is_target and name == "assoc_qos" and owners == ["request"] and release <= "25.05":
            message = f"before Slurm 25.05.3, reading {node.text} crashes slurmctld if the job has no association"
            problem = WARNING, "crashing-field", f"{message}; use default_qos, or let Slurm enforce the QOS"
        if problem:
            yield program.finding(node, *problem)


def _bad_read(node: Node, owners: List[str], name: str, release: str, is_tested: bool) -> Tuple[str, str, str]:
    elsewhere, advice = explain(owners[0], name, release, _PATCHED)
    if not elsewhere and owners == ["request"] and name in types("record", release):
        advice = "only the job record has it"
    message = f"{node.text} is always nil, as {OWNERS[owners[0]]} has no {name} in Slurm {release}; {advice}"
    # A script for several releases may rightly look whether a field is there.
    return WARNING if elsewhere and is_tested else ERROR, "unknown-field", message


def _bad_write(node: Node, name: str, release: str) -> Optional[Tuple[str, str, str]]:
    wanted, value = types("writable", release).get(name), node.source
    if wanted is None:
        elsewhere, advice = explain("writable", name, release, _PATCHED)
        if name in types("request", release):
            advice = f"writing {advice[3:]}" if elsewhere else "remove this"
            return ERROR, "read-only-field", f"Slurm {release} ignores this, as {node.text} is read-only; {advice}"
        return ERROR, "unknown-field", f"Slurm {release} ignores this, as the job request has no {name}; {advice}"
    if value is None or wanted == "any":
        return None
    if value.kind in ("table", "function") or (value.kind == "const" and not isinstance(value.value, (str, float))):
        unset = types("request", release).get(name, "")
        mend = 'use "" to clear it' if wanted == "string" else f"use slurm.{unset} to clear it"
        mend = mend if value.is_nil and (wanted == "string" or unset.startswith("NO_VAL")) else f"give a {wanted}"
        return ERROR, "field-type", f"setting {node.text} to this raises an error; {mend}"
    text = string(value)
    if wanted == "number" and text is not None and not is_number(text):
        unit = " of minutes" if name.startswith("time_") else ""
        return ERROR, "field-type", f"setting {node.text} to {text!r} raises an error; give a number{unit}"
    return None


def check_walks(program: Program) -> Iterator[Finding]:
    for call in program.all("call"):
        if call.kids[0].is_global("pairs", "ipairs") and call.kids[1:]:
            walker, walked = call.kids[0].text, program.flow.only(call.kids[1])
            if walked in (Known("request"), Known("request", "environment"), Known("record")):
                advice = "Slurm looks up each field on demand, so ask for them by name"
            elif walker == "ipairs" and walked in (Known("partitions"), Known("jobs"), Known("reservations")):
                advice = "its keys are strings, so use pairs"
            else:
                continue
            yield program.finding(call, WARNING, "empty-loop", f"{walker}({call.kids[1].text}) finds nothing; {advice}")


def check_slurm_names(program: Program, release: str, extra: Mapping[str, Set[str]]) -> Iterator[Finding]:
    uses = list(program.members("slurm"))
    known = {*types("slurm", release), *extra["slurm"], *(name for node, __, name in uses if node.is_target)}
    probed = {name for node, __, name in uses if node.is_probed}
    for node, __, name in uses:
        if name not in known:
            elsewhere, advice = explain("slurm", name, release, _PATCHED)
            if not (elsewhere and name in probed):
                effect = "accepts the job" if node.parent.kind == "return" else "is nil"
                effect = "raises an error" if node.parent.kind == "call" and node.parent.kids[0] is node else effect
                message = f"Slurm {release} has no slurm.{name}, so this {effect}; {advice}"
                yield program.finding(node, WARNING if name in probed else ERROR, "unknown-name", message)
