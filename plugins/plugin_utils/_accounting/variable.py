"""Read `slurm_accounting`."""

import json
from collections.abc import Mapping
from typing import Any

from ...module_utils._accounting.tree import AccountingError
from ...module_utils._accounting.wanted import read_wanted
from .._refusal import BadInput
from .._variables import GROUPS

NAME = "slurm_accounting"


def read_accounting(value: Any, groups: Mapping[str, list[str]]) -> str | None:
    """As JSON, since many steps load the settings, and few need so large a tree."""
    if value in ({}, ""):
        return None
    try:
        read_wanted(value, NAME)
    except AccountingError as error:
        raise BadInput(str(error)) from None
    if not groups.get(GROUPS["database"]):
        raise BadInput(f"{NAME} is set, but no host is in slurm_database; add one, or remove the variable.")
    return json.dumps(value)
