"""The steps of adopt that stay on the control node."""

import shlex
from typing import Any

from ...module_utils._hostlist import fold
from .._inventory import Source
from .._refusal import BadInput, Refusal, by_message
from .._run import DONE, Run
from . import output
from .assembly import draft_of
from .hosts import Census
from .options import Options, connection_of, read_options

READ = "adoption.read"


def begin(run: Run, source: Source, first: str) -> None:
    run.reset()
    if not source.groups["all"]:
        raise Refusal("The inventory has no host. Give the controller, as in: -i ctl, (with the comma).")
    try:
        run.put("options", read_options(source, first))
        run.put("given", {host: connection_of(source, host) for host in source.groups["all"]})
    except BadInput as error:
        raise Refusal(str(error)) from None


def find(run: Run) -> list[dict[str, Any]]:
    """The hosts that the config names and the inventory does not, as add_host takes them."""
    return [connection | {"name": host} for host, connection in _census(run).sought().items()]


def finish(run: Run, check_mode: bool) -> tuple[list[str], list[str]]:
    """Return what to say, and the files that were written."""
    options: Options = run.get("options")
    census = _census(run)
    draft = draft_of(census)
    files = output.pending(options.folder, output.files_of(draft), options.consent)
    try:
        output.write(options.folder, {} if check_mode else files)
    except OSError as error:
        raise Refusal(f"slurm_adopt: cannot write {error.filename}: {error.strerror}. Name another folder.") from None
    verb = "Would write" if check_mode else "Wrote"
    inventory = shlex.quote(str(options.folder / output.INVENTORY))
    lines = [
        f"Read {fold(census.readings)}, and changed nothing there.",
        *_unread(run),
        *(f"  {group}: {fold(hosts)}" for group, hosts in draft.groups.items()),
        f"{verb} in {options.folder}: {', '.join(files)}" if files else f"{options.folder} is up to date.",
        *output.report(draft),
        f"Next, see the plan: ansible-playbook -i {inventory} hpcops.slurm.site --check --diff",
    ]
    return lines, list(files)


def _census(run: Run) -> Census:
    readings = {host: outcome.results[0] for host, outcome in run.outcomes(READ).items() if outcome.status == DONE}
    given = run.get("given")
    for host in given.keys() & {host for host, reading in readings.items() if reading["is_local"]}:
        # --connection sets no variable.
        given[host]["ansible_connection"] = "local"
    try:
        return Census(readings, given)
    except Refusal as refusal:
        raise Refusal("\n".join([str(refusal), *_unread(run)])) from None


def _unread(run: Run) -> list[str]:
    failed = {host: outcome.message for host, outcome in run.outcomes(READ).items() if outcome.status != DONE}
    return ["Not read: " + line for line in by_message(failed.items())[:10]]
