"""Give a bare host the account and the packages."""

import os
from typing import Any, Dict, List, Optional
from urllib.request import urlopen

from . import _accounts, _dnf, _files, _packages, _platforms
from ._commands import HostError
from ._exclusive import exclusive
from ._layout import ARMOR, SLURM_CONF, repository_digest
from ._manifest import Manifest


def install(
    account: Optional[Dict[str, Any]],
    repository: Optional[Dict[str, str]],
    packages: Dict[str, Any],
    bundle: Optional[str],
) -> List[str]:
    with exclusive():
        # The account comes first, or a package would create it with a UID of its own choice.
        if account and not _accounts.describe(account["name"]):
            _accounts.create(account)
        manifest, had_config = Manifest(), os.path.exists(SLURM_CONF)
        family = _platforms.detect()[0]
        if bundle:
            _dnf.unpack_build(bundle)
        # A host that had its Slurm before the cluster had a builder has no copy of a build.
        is_there = repository != _dnf.BUILT_REPOSITORY or _dnf.has_build()
        set_repository(family, repository if is_there else None, manifest)
        installed = _packages.install(family, packages)
        manifest.repository["digest"] = repository_digest(repository)
        # A sample that came with the package is nobody's config.
        if not had_config:
            manifest.note(SLURM_CONF, _files.read(SLURM_CONF))
        manifest.save()
        return installed


def set_repository(family: str, repository: Optional[Dict[str, str]], manifest: Manifest) -> None:
    files = (
        _packages.MANAGERS[family].repository_files(repository["url"], key_text(repository["gpg_key"]))
        if repository
        else {}
    )
    for path in set(manifest.repository.get("paths", [])) - set(files):
        _files.remove(path)
    manifest.repository = {"paths": sorted(files)}
    manifest.save()
    for path, text in files.items():
        _files.write(path, text.encode(), "root", "0644")


def key_text(key_or_url: str) -> str:
    if ARMOR in key_or_url:
        return key_or_url
    try:
        with urlopen(key_or_url, timeout=60) as response:
            key = str(response.read(1 << 20).decode(errors="replace"))
    except OSError as error:
        raise HostError(f"slurm_repository.gpg_key: cannot fetch {key_or_url} ({error})") from error
    if ARMOR not in key:
        raise HostError(f"slurm_repository.gpg_key: {key_or_url} is no armored key; make one with gpg --export --armor")
    return key
