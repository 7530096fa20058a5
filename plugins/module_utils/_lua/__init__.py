"""Judge Lua scripts and plugstack.conf with no Slurm and no Lua at hand. `on_host` adds what only a host can tell."""

from .plugstack import check_plugstack
from .scripts import check_cli_filter, check_job_submit, check_spank_script

# Warnings that only say what a host must be asked.
LEFT_TO_HOSTS = frozenset({"unchecked-module", "unchecked-lua-version"})

__all__ = ["LEFT_TO_HOSTS", "check_cli_filter", "check_job_submit", "check_plugstack", "check_spank_script"]
