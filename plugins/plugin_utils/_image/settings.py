"""The group slurm_image, and each of its hosts' variable of that name."""

from dataclasses import dataclass, replace
from typing import Any

from .. import _input
from .._casting import cast
from .._inventory import Host, Source
from .._refusal import BadInput, Verdict
from .._settings import Settings

GROUP = VARIABLE = "slurm_image"
_ROLES = {"compute": {"compute"}, "login": {"login", "submit"}}


@dataclass(frozen=True)
class Image:
    roles: frozenset[str]
    keys: bool
    ask_controller: bool
    # The accounts that Ansible logs in to nodes with, which slurm_ssh_adopt must not shut out.
    accounts: list[str]


def read_images(source: Source, settings: Settings) -> dict[str, Image]:
    verdict, images = Verdict(), {}
    if not source.groups.get(GROUP):
        verdict.errors.append(f"The group {GROUP} holds no host; put each chroot or container in it.")
    for name in source.groups.get(GROUP, []):
        try:
            if name in settings.hosts:
                raise BadInput(f"it is a host of the cluster, so it cannot be in {GROUP}; give the image its own name.")
            value = source.value(name, VARIABLE) if VARIABLE in source.written(name) else None
            images[name] = _read(value, _accounts(source, settings))
            _refuse_lockout(images[name], settings)
        except BadInput as error:
            verdict.errors.append(f"{name}: {error}")
    verdict.raise_if_refused()
    return images


def with_images(settings: Settings, images: dict[str, Image], release: str) -> Settings:
    """The settings of a cluster whose only hosts are the images."""
    hosts = {name: Host(name, image.roles, name) for name, image in images.items()}
    both = cast(replace(settings, hosts=settings.hosts | hosts), settings.controller, release)
    return replace(both, hosts={name: both.hosts[name] for name in images})


def _read(value: Any, accounts: list[str]) -> Image:
    fields = _input.record(value, VARIABLE, ["role", "keys", "ask_controller"])
    items = _input.sequence(fields.get("role") or "compute", VARIABLE + ".role")
    kinds = [_input.text(*item, "(?i)compute|login", "compute or login").lower() for item in items]
    keys, ask = (_input.boolean(fields.get(key, False), f"{VARIABLE}.{key}") for key in ("keys", "ask_controller"))
    return Image(frozenset({"all"}.union(*(_ROLES[kind] for kind in kinds))), keys, ask, accounts)


def _refuse_lockout(image: Image, settings: Settings) -> None:
    """No login proves an image's gate, and -u, remote_user or ssh_config may name an account that is unknown here."""
    access = settings.access
    if access and access.covers(image.roles) and not (image.accounts or access.admin_users or access.admin_groups):
        raise BadInput(
            "with slurm_ssh_adopt, only root could log in to its nodes without a job. Name the account that Ansible "
            "uses in ansible_user, even if it is root, or in slurm_ssh_adopt.admin_users or .admin_groups."
        )


def _accounts(source: Source, settings: Settings) -> list[str]:
    """One host stands for all that write the variable alike, since templating is slow."""
    hosts = [host.name for host in settings.having("compute")] or [settings.controller]
    written = {
        str(user): host for host in hosts if settings.access and (user := source.written(host).get("ansible_user"))
    }
    names = {_input.name(source.value(host, "ansible_user"), "ansible_user") for host in written.values()}
    return sorted(names)
