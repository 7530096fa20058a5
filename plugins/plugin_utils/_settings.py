"""All that the administrator asks for, read and validated once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ..module_utils._layout import ARMOR, SECRETS, digest
from ..module_utils._versions import OLDEST_RELEASE
from . import _input, _lines
from ._access.settings import Access, read_access
from ._accounting.variable import read_accounting
from ._adoption.consent import Adopted, read_adopted
from ._build_settings import read_builders
from ._control_plane import ControlPlane, check_database, read_mariadb, read_rest, read_slurmdbd
from ._entries import Entry, Overrides, overrides_of
from ._extras import Extras, read_extras
from ._input import Files
from ._inventory import Host, Source, read_hosts, read_roles
from ._metrics import Metrics, read_metrics
from ._policy import Policy, read_policy
from ._refusal import BadInput, Consent, Verdict
from ._retirement.options import Retirement, read_names, read_wait
from ._secrets import supplied_secret
from ._spank_scripts import SpankLua, plugstack_word, read_options, read_scripts
from ._status_options import StatusOptions, read_status_options
from ._variables import GROUPS, VARIABLES

_T = TypeVar("_T")
_URL = r"(https?|file)://[^\s]+"


@dataclass(frozen=True)
class SpankPlugin:
    name: str
    path: str
    required: bool
    line: str


@dataclass(frozen=True)
class Settings:
    hosts: dict[str, Host]
    # The first in the inventory until the surveys are in, and then the one that the run works through.
    controller: str
    # The controllers and the database hosts, each in the inventory's order.
    orders: dict[str, list[str]]
    control: ControlPlane
    config: _lines.Config
    nodes: dict[str, Overrides]
    partitions: list[_lines.Partition]
    cgroup: Overrides
    gres: list[list[Entry]]
    gpus: bool
    cgroups: bool
    user: dict[str, Any]
    # Only the digests: the settings are kept in a file.
    supplied_keys: dict[str, str]
    policy: Policy
    spank_plugins: list[SpankPlugin]
    spank_lua: SpankLua
    access: Access | None
    accounting: str | None
    extras: Extras
    version: str | None
    repository: dict[str, str] | None
    # Each builder's folder, if it is not the default.
    builders: dict[str, str | None]
    extra_packages: list[str]
    new_nodes_drained: bool
    metrics: Metrics
    status: StatusOptions
    consent: Consent
    adopted: Adopted
    retire: list[str]
    retire_wait: float
    # Known once the surveys are in. The retired nodes are then gone from the other fields.
    retirement: Retirement | None = None

    def having(self, role: str) -> list[Host]:
        return [host for host in self.hosts.values() if role in host.roles]


def read_settings(source: Source, files: Files) -> Settings:
    verdict = Verdict()
    roles = read_roles(source.groups, verdict)
    verdict.raise_if_refused()
    controller = source.groups[GROUPS["controller"]][0]
    hosts = read_hosts(source, roles, controller, verdict)
    written = source.written(controller)

    def read(name: str, reader: Callable[[Any], _T]) -> _T:
        try:
            value = source.value(controller, name) if name in written else None
            return reader(VARIABLES[name].default if value is None else value)
        except BadInput as error:
            verdict.errors.append(str(error))
            return reader(VARIABLES[name].default)

    config = read("slurm_config", lambda value: _lines.read_config(value, verdict))
    nodes = read("slurm_nodes", lambda value: _lines.read_nodes(value, verdict))
    extras = read_extras(read, source, hosts, config, nodes, files, verdict)
    lua_options = read("slurm_spank_lua", read_options)
    keys = {}
    for name in SECRETS:
        try:
            if secret := supplied_secret(name, source, controller, files):
                keys[name] = digest(secret)
        except BadInput as error:
            verdict.errors.append(str(error))
    settings = Settings(
        hosts=hosts,
        controller=controller,
        orders={role: source.groups.get(GROUPS[role], []) for role in ("controller", "database")},
        control=ControlPlane(
            slurmdbd=read("slurmdbd_config", read_slurmdbd),
            mariadb=read("slurm_mariadb_config", read_mariadb),
            rest_listen=read("slurm_rest", lambda value: read_rest(value, verdict)),
            configless=read("slurm_configless", lambda value: _input.boolean(value, "slurm_configless")),
        ),
        config=config,
        nodes=nodes | extras.cloud_nodes,
        extras=extras,
        partitions=read("slurm_partitions", lambda value: _lines.read_partitions(value, source.groups, hosts, verdict)),
        cgroup=read("slurm_cgroup_config", lambda value: overrides_of(value, "slurm_cgroup_config", "cgroup.conf")),
        gres=read("slurm_gres_config", lambda value: _lines.read_gres(value, verdict)),
        gpus=read("slurm_gpus", lambda value: _input.boolean(value, "slurm_gpus")),
        cgroups=read("slurm_cgroups", lambda value: _input.boolean(value, "slurm_cgroups")),
        user=read("slurm_user", lambda value: _user(value, config, verdict)),
        supplied_keys=keys,
        policy=read("slurm_job_submit", lambda value: read_policy(value, files, verdict)),
        spank_plugins=read("slurm_spank_plugins", lambda value: _spank_plugins(value, verdict)),
        spank_lua=read("slurm_spank_lua_scripts", lambda value: read_scripts(value, lua_options, files, verdict)),
        access=read("slurm_ssh_adopt", read_access),
        accounting=read("slurm_accounting", lambda value: read_accounting(value, source.groups)),
        version=read("slurm_version", _version),
        repository=read("slurm_repository", lambda value: _repository(value, files)),
        builders=read_builders(source, files, verdict),
        extra_packages=read(
            "slurm_extra_packages", lambda value: _lines.each(value, "slurm_extra_packages", _input.name, verdict)
        ),
        new_nodes_drained=read(
            "slurm_new_nodes_drained", lambda value: _input.boolean(value, "slurm_new_nodes_drained")
        ),
        metrics=read("slurm_metrics", read_metrics),
        adopted=read("slurm_adopted", read_adopted),
        retire=read("slurm_retire", read_names),
        retire_wait=read("slurm_retire_wait", read_wait),
        status=read("slurm_status", read_status_options),
        consent=read("slurm_allow", lambda value: Consent.of(_lines.each(value, "slurm_allow", _harm, verdict))),
    )
    check_database(settings.control, settings.orders["database"], config.single, settings.user["name"], verdict)
    if not settings.having("compute") and not settings.nodes and not verdict.errors:
        verdict.errors.append("The cluster has no node; put a host in the group slurm_compute.")
    verdict.raise_if_refused()
    return settings


def _user(value: Any, config: _lines.Config, verdict: Verdict) -> dict[str, Any]:
    readers: dict[str, Callable[[Any, str], Any]] = {
        **dict.fromkeys(("name", "group"), _input.name),
        **dict.fromkeys(("uid", "gid"), _input.number),
        **dict.fromkeys(("home", "shell", "comment"), _input.text),
    }
    user = {
        key: readers[key](item, f"slurm_user.{key}")
        for key, item in _input.record(value, "slurm_user", list(readers)).items()
    }
    in_config, for_slurmd = config.single.get("slurmuser"), config.single.get("slurmduser")
    if for_slurmd and for_slurmd.value != "root":
        verdict.errors.append(f"{for_slurmd.origin} is {for_slurmd.value!r}, but slurmd runs as root; remove it.")
    name = user.setdefault("name", in_config.value if in_config else "slurm")
    if in_config and (in_config.value != name or not re.fullmatch(r"[A-Za-z_][\w.-]*", name)):
        verdict.errors.append(
            f"{in_config.origin} is {in_config.value!r}; make it an account's name, the same as any slurm_user.name."
        )
    return {"group": name, "home": "/nonexistent", "shell": "/usr/sbin/nologin", "comment": "Slurm"} | user


def _spank_plugins(value: Any, verdict: Verdict) -> list[SpankPlugin]:
    names = set()

    def read(item: Any, where: str) -> SpankPlugin:
        fields = _input.record(item, where, ["name", "path", "required", "args"], ["name", "path"])
        name, path = _input.name(fields["name"], where + ".name"), plugstack_word(fields["path"], where + ".path")
        if name == "lua":
            raise BadInput(f"{where}.name is 'lua', but lua.conf is for slurm_spank_lua_scripts; choose another name.")
        if name in names:
            raise BadInput(f"{where}.name is {name!r} again; give each plugin its own name.")
        names.add(name)
        required = _input.boolean(fields.get("required", True), where + ".required")
        arguments = [plugstack_word(*argument) for argument in _input.sequence(fields.get("args"), where + ".args")]
        return SpankPlugin(name, path, required, " ".join(["required" if required else "optional", path, *arguments]))

    return _lines.each(value, "slurm_spank_plugins", read, verdict)


def _version(value: Any) -> str | None:
    if not value:
        return None
    expected = 'a version in quotes, such as "24.11" or "24.11.5"'
    version = _input.text(value, "slurm_version", r"\d\d\.\d\d(\.\d+(-[\w.+~]+)?)?", expected)
    if version < OLDEST_RELEASE:
        raise BadInput(f"slurm_version is {version!r}; make it {OLDEST_RELEASE} or later.")
    return version


def _repository(value: Any, files: Files) -> dict[str, str] | None:
    if not value:
        return None
    fields = _input.record(value, "slurm_repository", ["url", "gpg_key"], ["url", "gpg_key"])
    url = _input.text(fields["url"], "slurm_repository.url", _URL + r"( [\w./-]+)*", "an http, https or file URL")
    key = str(fields["gpg_key"]).strip()
    if not re.fullmatch(_URL, key):
        if ARMOR not in key:
            key = files.binary(key, "slurm_repository.gpg_key").decode("utf-8-sig", "replace")
        if ARMOR not in key:
            raise BadInput(
                f"slurm_repository.gpg_key: {fields['gpg_key']} is no armored key; use gpg --export --armor."
            )
        key = key.replace("\r\n", "\n").strip() + "\n"
    return {"url": url, "gpg_key": key}


def _harm(value: Any, where: str) -> str:
    return _input.text(
        value, where, r"[a-z_]+:[^\x00-\x1f]+", 'the very harm that a refusal printed, such as "job_loss:n07"'
    )
