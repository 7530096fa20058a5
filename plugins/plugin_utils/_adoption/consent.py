"""slurm_adopted: consent to replace the very files that adopt read."""

from dataclasses import dataclass, field
from typing import Any

from ...module_utils._layout import SLURM_CONF
from .. import _input
from .._refusal import Verdict

VARIABLE = "slurm_adopted"
DIGEST_LENGTH = 12


@dataclass(frozen=True)
class Adopted:
    # Path -> the start of its digest, for each config file that the controller had.
    files: dict[str, str] = field(default_factory=dict)
    # What the variables do not express, until the administrator has settled it.
    unresolved: list[str] = field(default_factory=list)

    def has_read(self, path: str, digest: str) -> bool:
        return self.files.get(path) == digest[:DIGEST_LENGTH]

    def covers(self, survey: dict[str, Any]) -> bool:
        return self.has_read(SLURM_CONF, survey["files"][SLURM_CONF]["digest"]) and not self.edited(survey)

    def edited(self, survey: dict[str, Any]) -> list[str]:
        """Only a controller's survey tells of more than slurm.conf."""
        found = survey.get("memory", {}).get("foreign", {}).get("digests", {})
        return sorted(path for path, digest in found.items() if not self.has_read(path, digest))

    def check(self, verdict: Verdict) -> None:
        if self.unresolved:
            heading = f"{VARIABLE}.unresolved lists what adopt could not carry over. Settle each, then delete it there:"
            verdict.errors.append("\n  ".join([heading, *self.unresolved]))


def read_adopted(value: Any) -> Adopted:
    fields = _input.record(value, VARIABLE, ["files", "unresolved"])
    files = {
        path: _input.text(digest, f"{VARIABLE}.files.{path}", f"[0-9a-f]{{{DIGEST_LENGTH}}}", "what adopt wrote")
        for path, digest in _input.mapping(fields.get("files"), VARIABLE + ".files").items()
    }
    items = _input.sequence(fields.get("unresolved"), VARIABLE + ".unresolved")
    return Adopted(files, [_input.text(*item) for item in items])
