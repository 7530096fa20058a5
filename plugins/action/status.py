"""Print the cluster's status, and write it as JSON or fail on it if asked to."""

import json
import os
from pathlib import Path
from typing import Any

from ..plugin_utils._ansible import Step, display
from ..plugin_utils._run import Run
from ..plugin_utils._status_run import status_of, surveyed_nodes
from ..plugin_utils._status_screen import screen


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        status, options = status_of(run, surveyed_nodes(run)), run.get("settings").status
        display.display("\n".join(screen(status)))
        if options.json:
            try:
                _replace(options.json, json.dumps(status, indent=2) + "\n")
            except OSError as error:
                return {"failed": True, "msg": f"slurm_status.json: cannot write {options.json}: {error.strerror}."}
        if problems := [words for kind, words in status["problems"].items() if kind in options.fail_on]:
            return {"failed": True, "msg": f"The cluster is unhealthy: {', '.join(problems)}."}
        return {}


def _replace(path: Path, text: str) -> None:
    """A reader sees the old file or the new. What is no plain file, such as a pipe, is written in place."""
    if path.exists() and not path.is_file():
        path.write_text(text)
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
