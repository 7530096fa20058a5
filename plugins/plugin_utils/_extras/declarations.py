"""The files that the roles scripts and config declare."""

from typing import Any

from ...module_utils._extras_layout import INDEX
from ...module_utils._layout import CONFIG_FOLDER, dumps
from .._changes import RESTART
from .._config_files import ConfigFiles
from . import Extras
from .files import PASSWORDS
from .runners import KINDS, Runner, idle_runner

Declared = list[dict[str, Any]]
_EXECUTABLE = "0755"


def script_texts(extras: Extras, index: dict[str, Any]) -> dict[str, str | None]:
    """By path. They reach the declarations as sources, so that Ansible never takes them for templates."""
    return {path: text for path, text, __ in _scripts(extras, index)}


def scripts(extras: Extras, index: dict[str, Any]) -> Declared:
    """No daemon need hear of these: each is read anew whenever it runs."""
    return [
        {"path": path, "source": path, "hosts": [role], "mode": _EXECUTABLE}
        for path, __, role in _scripts(extras, index)
    ]


def config(extras: Extras, files: ConfigFiles, index: dict[str, Any], actions: dict[str, list[str]]) -> Declared:
    """slurm.conf comes last, since it switches the others on."""
    read_by_daemons = {"notify": actions, "on_drift": {"slurmd": [RESTART]}}
    names = [*files.further, *sorted(files.lines, key=lambda name: name == "slurm.conf")]
    declared = [{"path": f"{CONFIG_FOLDER}/{name}", "source": name} | read_by_daemons for name in names]
    runners = sorted(runner.name for runner in _runners(extras, index))
    # It changes whenever a further file comes or goes, and so speaks for one that is no longer declared.
    content = dumps({"files": sorted(files.further), "runners": runners}) if files.further or runners else None
    return [*declared, {"path": INDEX, "content": content, "mode": "0600", "quiet": True} | read_by_daemons]


def secrets(extras: Extras, user: str) -> Declared:
    """A daemon counts as having read a secret only if it has started since."""
    return [
        {"path": path, "secret": path, "hosts": list(secret.hosts), "owner": user, "mode": "0600"}
        | ({"notify": {"slurmctld": [RESTART], "slurmd": [RESTART]}} if path == PASSWORDS else {})
        for path, secret in extras.files.secrets.items()
    ]


def _runners(extras: Extras, index: dict[str, Any]) -> list[Runner]:
    retired = set(index.get("runners", [])) & set(KINDS) - {runner.name for runner in extras.runners}
    return [*extras.runners, *map(idle_runner, sorted(retired))]


def _scripts(extras: Extras, index: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each one's path, text and role, in the order of writing: a runner follows the scripts that it names."""
    placed = [(program.path, program.text, role or "all") for program, role in extras.programs if program.text]
    return list(dict.fromkeys([*placed, *((one.path, one.text, one.kind.role) for one in _runners(extras, index))]))
