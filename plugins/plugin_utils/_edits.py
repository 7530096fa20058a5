"""Hand edits to Slurm's config, which a restart would put to use with nothing checked."""

from ..module_utils._layout import CONFIG_FOLDER, SLURM_CONF, digest
from ..module_utils._upgrade.timeouts import restored
from ._discovery import Survey


def edited_files(survey: Survey, during_upgrade: bool = False) -> list[str]:
    """Those that are not as site.yml wrote them. An upgrade's own raised time-outs are no edit."""
    written = survey["manifest"]["files"]
    edited = [
        path
        for path in written
        if path.startswith(CONFIG_FOLDER + "/") and (survey["files"].get(path) or {}).get("digest") != written[path]
    ]
    if during_upgrade and SLURM_CONF in edited and "controller" in survey:
        text = restored(survey["memory"]["texts"]["slurm.conf"] or "")
        if digest(text.encode()) == written[SLURM_CONF]:
            edited.remove(SLURM_CONF)
    return edited
