"""Run a module on a host from an action plugin, with the files and the Python that it needs."""

from typing import Any

from ansible.release import __version__ as _ansible_version

# EL 8's own Python is 3.6, which ansible-core 2.16 was the last to support.
_NEEDS_NEWER_PYTHON = tuple(map(int, _ansible_version.split(".")[:2])) >= (2, 17)
_PYTHON = "python3.12"
_IS_EL8 = "test \"$(rpm --eval '%{?rhel}')\" = 8"
_DISCOVERED = "discovered_interpreter_python"


def execute(action: Any, module: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """`action` is a Step."""

    def attempt() -> dict[str, Any]:
        return dict(action._execute_module("hpcops.slurm." + module, arguments, task_vars=action.variables))

    result = attempt()
    never_started = "module_stderr" in result or "minimum of Python" in str(result.get("msg"))
    if not (_NEEDS_NEWER_PYTHON and result.get("failed") and never_started) or not _lacks_python(action):
        return result
    problem = f"ansible-core {_ansible_version} cannot use the Python 3.6 of Enterprise Linux 8"
    variables = action.variables
    if action._task.delegate_to:
        variables = variables["ansible_delegated_vars"][action._task.delegate_to]
    if action._task.check_mode or not str(variables.get("ansible_python_interpreter", "auto")).startswith("auto"):
        mend = f"Install {_PYTHON}. A run without --check does that, unless ansible_python_interpreter is set."
        return {"failed": True, "msg": f"{problem}. {mend}"}
    installed = action._low_level_execute_command(f"dnf --assumeyes --quiet install {_PYTHON}")
    if installed["rc"] != 0:
        return {"failed": True, "msg": f"{problem}, and dnf could not install {_PYTHON}: {installed['stderr']}"}
    variables["ansible_facts"].pop(_DISCOVERED, None)
    return attempt() | {"changed": True}


def upload(action: Any, path: str, name: str) -> str:
    """Copy a file to the host's temporary folder, which the action removes, and return its path there."""
    shell = action._connection._shell
    folder = shell.tmpdir or action._make_tmp_path()
    remote = str(shell.join_path(folder, name))
    action._transfer_file(path, remote)
    action._fixup_perms2((folder, remote), execute=False)
    return remote


def _lacks_python(action: Any) -> bool:
    return bool(action._low_level_execute_command(f"{_IS_EL8} && test ! -e /usr/bin/{_PYTHON}")["rc"] == 0)
