"""How a host's sshd stands to the request. Every survey asks, so this stays small."""

import os
from typing import Any, Dict, Optional

from .._commands import HostError
from .sshd import BEFORE_TRIAL, current, has_gate


def describe(request: Optional[Dict[str, Any]]) -> Dict[str, Any]:
    """Never fails a survey."""
    found: Dict[str, Any] = {"present": False, "in_order": False, "objection": None, "notes": []}
    try:
        text = current()
        found["present"] = has_gate(text) or os.path.exists(BEFORE_TRIAL)
        if request:
            from .state import check_host, wanted

            found["notes"] = check_host(request)
            found["in_order"] = text == wanted(request) and not os.path.exists(BEFORE_TRIAL)
    except (HostError, OSError) as error:
        found["objection"] = str(error)
    return found
