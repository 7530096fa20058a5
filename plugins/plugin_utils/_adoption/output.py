"""The files of the new inventory, and writing them."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...module_utils._hostlist import fold
from .._refusal import Consent, Refusal, Verdict
from .draft import Copy, Draft
from .yaml_text import document

INVENTORY, REPORT = "hosts.yml", "adopt-report.txt"
_HEADING = "Written by hpcops.slurm.adopt, and yours to edit."
_OWN_FILE = {"slurm_accounting": "accounting", "slurm_adopted": "adopted"}
_MODE = 0o644


def files_of(draft: Draft) -> dict[str, Copy]:
    """The inventory comes last, so that nothing can be run on half of the variables."""
    parts: dict[str, dict[str, Any]] = {}
    for name, value in draft.variables.items():
        parts.setdefault(_OWN_FILE.get(name, "slurm"), {})[name] = value
    texts = {f"group_vars/all/{part}.yml": document(own, draft.comments, _HEADING) for part, own in parts.items()}
    texts |= {REPORT: "\n".join(report(draft)) + "\n", INVENTORY: _inventory(draft)}
    return draft.copies | {path: Copy(text, _MODE) for path, text in texts.items()}


def report(draft: Draft) -> list[str]:
    sections = {
        "To settle before site.yml will run (listed in slurm_adopted.unresolved):": draft.unresolved,
        "Worth knowing:": draft.notes,
    }
    lines = [line for title, items in sections.items() if items for line in (title, *("  - " + item for item in items))]
    return [*([] if draft.unresolved else ["The variables give back every setting that was read."]), *lines]


def pending(folder: Path, files: dict[str, Copy], consent: Consent) -> dict[str, Copy]:
    """Those that are not there already. One that is there with other content needs consent."""
    try:
        found = {path: (folder / path).read_bytes() for path in files if os.path.lexists(folder / path)}
    except OSError as error:
        raise Refusal(f"slurm_adopt: cannot read {error.filename}: {error.strerror}. Name another folder.") from None
    differing = [path for path, content in found.items() if content != files[path].text.encode()]
    verdict = Verdict(consent)
    # The report is ours, and says what was true of the cluster at the time.
    theirs = [path for path in differing if path != REPORT]
    verdict.harm(
        ["overwrite:" + path for path in theirs],
        f"{folder} already has {', '.join(theirs)} with other content. Name another folder, as in "
        "-e slurm_adopt=adopted-again, and compare the two.",
    )
    verdict.raise_if_refused()
    return {path: file for path, file in files.items() if path not in found or path in differing}


def write(folder: Path, files: dict[str, Copy]) -> None:
    for name, file in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".adopt-", delete=False) as sink:
            sink.write(file.text.encode())
        os.chmod(sink.name, file.mode)
        os.replace(sink.name, path)


def _inventory(draft: Draft) -> str:
    first, *others = draft.host_variables.values()
    shared = {
        key: value
        for key, value in first.items()
        if key not in ("ansible_host", "slurm_node_name") and all(own.get(key) == value for own in others)
    }
    own = {
        host: {key: value for key, value in variables.items() if key not in shared}
        for host, variables in draft.host_variables.items()
    }
    groups: dict[str, Any] = {"all": {"vars": shared}} if shared else {}
    for group, hosts in draft.groups.items():
        # The order of controllers counts.
        plain = {host for host in hosts if not own[host]} if group == "slurm_compute" else set()
        listed = {host: own[host] for host in hosts if host not in plain}
        groups[group] = {"hosts": {pattern: {} for pattern in ranges(plain)} | listed}
        own.update({host: {} for host in listed})
    return document(groups, {}, _HEADING)


def ranges(names: set[str]) -> Iterator[str]:
    """In Ansible's notation, which has one range in a bracket, with ends of one width if they are padded."""
    for prefix, body, single in re.findall(r"([^,\[]*)\[([^\]]*)\]|([^,]+)", fold(names)):
        for first, __, last in (part.partition("-") for part in body.split(",")):
            if not last:
                yield single or prefix + first
            elif first.startswith("0") and 1 < len(first) != len(last):
                edge = 10 ** len(first)
                yield from (f"{prefix}[{first}:{edge - 1}]", f"{prefix}[{edge}:{last}]")
            else:
                yield f"{prefix}[{first}:{last}]"
