"""Take a backup.

To take one inside another playbook, after its survey:

    - name: Back up
      ansible.builtin.import_playbook: plays/backup.yml

It does nothing unless a step on the control node has called `request(run, variables)`, with the step's `Variables`.
That raises a Refusal if slurm_backup is wrong. The play takes no lock, stops no daemon and never fails the run: ask
`result(run)` afterwards. Its `problem` is None if all went well, and then `path` names the verified archive (in check
mode, nothing is written and `path` is None).
"""

from pathlib import Path
from typing import NamedTuple

from ...module_utils._backup import parts
from .._inventory import Source
from .._operations import failures, read_option
from .._planning import latest_surveys
from .._refusal import Refusal
from .._run import DONE, Run
from . import archive
from .options import BackupOptions, read_backup
from .workplace import remove_workplace, workplace

STAGE = "backup.fetch"


class Result(NamedTuple):
    path: Path | None
    problem: str | None
    words: str = ""


def request(run: Run, variables: Source) -> None:
    options = read_option(run, variables, "slurm_backup", read_backup)
    run.put("backup-options", options)
    run.put("backup-wanted", True)


def result(run: Run) -> Result:
    return Result(*run.get("backup-result", default=(None, "No backup was taken.")))


def sources(run: Run) -> dict[str, list[str]]:
    """Each host's parts. The state is copied first, so that the database knows every job that has left it."""
    found = {run.get("run")["controller"]: [parts.STATE, parts.CONTROLLER_FILES]}
    surveys = latest_surveys(run)
    databases = run.get("settings").orders["database"]
    for host in sorted(databases, key=lambda host: host not in surveys or surveys[host].status != DONE)[:1]:
        found.setdefault(host, []).extend([parts.DUMP, parts.DATABASE_FILES])
    return found


def seal(run: Run) -> Result:
    """Make the archive of the parts that have been fetched."""
    options: BackupOptions = run.get("backup-options")
    pid = run.get("run")["holder"]["pid"]
    try:
        made = _seal(run, options, pid)
    except (Refusal, OSError) as error:
        made = Result(None, f"No backup was taken. {error}")
    finally:
        remove_workplace(options.folder, pid)
    run.put("backup-result", tuple(made))
    return made


def _seal(run: Run, options: BackupOptions, pid: int) -> Result:
    if run.get("run")["check_mode"]:
        listing = "; ".join(f"{', '.join(names)} from {host}" for host, names in sources(run).items())
        return Result(None, None, f"Would write an archive in {options.folder}: {listing}.")
    if failed := failures(run, STAGE):
        raise Refusal("\n".join(failed))
    outcomes, controller = run.outcomes(STAGE), run.get("run")["controller"]
    contents = archive.Contents(
        slurm=latest_surveys(run)[controller].results[0]["version"],
        parts={name: part for outcome in outcomes.values() for name, part in outcome.results[0]["parts"].items()},
        **outcomes[controller].results[0]["facts"],
    )
    path = options.folder / contents.file_name
    archive.write(path, contents, workplace(options.folder, pid))
    words = f"Wrote {path} ({path.stat().st_size:,} bytes): {contents.describe()}."
    old = [other for other in archive.archives_in(options.folder, contents.cluster) if other != path]
    for other in old[: max(0, len(old) + 1 - options.keep)] if options.keep else []:
        other.unlink()
        words += f"\nRemoved {other.name}, to keep {options.keep}."
    return Result(path, None, words)
