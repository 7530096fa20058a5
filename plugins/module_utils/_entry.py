"""How each of the site playbook's modules ends."""

from typing import Any, Callable, Dict

from ._commands import HostError


def finish(module: Any, job: Callable[[], Dict[str, Any]]) -> None:
    try:
        result = job()
    except (HostError, OSError) as error:
        module.fail_json(msg=str(error))
    else:
        module.exit_json(**result)
