"""Judge Slurm's config files with no Slurm at hand."""

from .checker import check_files, host_needs
from .model import ERROR, UNKNOWN_TO_TABLES, WARNING, Finding
from .needs import Need

__all__ = ["ERROR", "UNKNOWN_TO_TABLES", "WARNING", "Finding", "Need", "check_files", "host_needs"]
