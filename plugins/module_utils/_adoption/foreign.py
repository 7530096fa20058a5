"""What site.yml's survey must know of a config that it is about to take over."""

from typing import Any, Dict

from .._files import digest_of
from .._layout import CONFIG_FOLDER, SLURM_CONF
from .configs import FURTHER, REPLACED, Configs


def foreign_config() -> Dict[str, Any]:
    """The further files may hold secrets, so only their digests are given."""
    configs = Configs(SLURM_CONF, REPLACED)
    further = {name: digest_of(f"{CONFIG_FOLDER}/{name}") for name in FURTHER}
    return {"digests": configs.digests, "texts": configs.texts, "further": further}
