"""Copies of the site's scripts and further files, and the variables that put them back at the same paths."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...module_utils._adoption.secrets import HIDDEN
from ...module_utils._hostlist import fold
from ...module_utils._layout import CONFIG_FOLDER
from .._extras.files import read_files
from .._input import Files
from .._refusal import Verdict, by_message
from .conf import Conf
from .draft import Copy, Draft, Reading

_STACK_FOLDER = CONFIG_FOLDER + "/plugstack.conf.d"
_POLICIES = {"job_submit.lua": ("JobSubmitPlugins", "script"), "cli_filter.lua": ("CliFilterPlugins", "cli_filter")}
_RUNNABLE = 0o111


def add_files(draft: Draft, conf: Conf, readings: dict[str, Reading]) -> None:
    """A variable would give every host one version, readable by all, below /etc/slurm. Other files stay in place."""
    versions: dict[str, dict[str, dict[str, Any]]] = {}
    for host, reading in readings.items():
        for path, file in reading["files"].items():
            if not (reading["served"] and path.startswith(posixpath.dirname(reading["path"]) + "/")):
                # No path that a host names may lead out of the inventory's folder.
                versions.setdefault(posixpath.normpath("/" + path.lstrip("/")), {})[host] = file
    left = []
    for path, found in sorted(versions.items()):
        file, name = next(iter(found.values())), path.removeprefix(CONFIG_FOLDER + "/")
        if why := next((one["why"] for one in found.values() if "why" in one), None):
            left.append(f"{path} was not copied, since {why}. It stays in place; new hosts need it too.")
            continue
        copy = "files/" + (name if name != path else "root" + path)
        draft.copies[copy] = Copy(file["text"], file["mode"] & 0o755 | 0o600)
        if differing := [host for host, one in found.items() if one["text"] != file["text"]]:
            why = f"it is different on {fold(differing)}"
        elif name in _POLICIES:
            why = _add_policy(draft, conf, name, copy)
        elif name != path and _is_free(name) and _comes_back(name, file):
            draft.variables.setdefault("slurm_files", {})[name] = copy
        else:
            why = "no variable puts it back just as it is (see slurm_scripts)"
        if why:
            left.append(f"{path} is copied to {copy} but not deployed, since {why}. New hosts need it too.")
    draft.notes += left


def add_plugins(draft: Draft, conf: Conf, readings: dict[str, Reading]) -> None:
    """site.yml's plugstack.conf loads plugstack.conf.d/*.conf, in the order of their names, on all these hosts."""
    own_stack = conf.value("PlugStackConfig", CONFIG_FOLDER + "/plugstack.conf")
    if not readings:
        return
    plugins = max((reading["plugins"] for reading in readings.values()), key=len)
    if own_stack != CONFIG_FOLDER + "/plugstack.conf":
        draft.notes += [f"PlugStackConfig is {own_stack}, so its SPANK plugins stay yours to deploy."] * bool(plugins)
        return
    draft.unresolved += by_message(
        (host, "its SPANK plugins differ from those in slurm_spank_plugins, which it would get.")
        for host, reading in readings.items()
        if _lines(reading["plugins"]) != _lines(plugins)
    )
    draft.unresolved += by_message(
        (host, f"{path} is not loaded now, but would be. Remove it.")
        for host, reading in readings.items()
        for path in reading["dormant"]
    )
    files = [plugin["file"] for plugin in plugins]
    names = list(_plugin_files(plugins))
    if names != sorted(names):
        draft.unresolved.append(f"The SPANK plugins would load in another order: {', '.join(sorted(names))}.")
    for plugin, name in zip(plugins, names, strict=True):
        if plugin["file"] == f"{_STACK_FOLDER}/{name}" and (name == "lua.conf" or files.count(plugin["file"]) > 1):
            draft.notes.append(f"{plugin['file']} stays in place, and is not in the variables. New hosts need it too.")
            continue
        if HIDDEN in plugin["args"]:
            draft.unresolved.append(f"{plugin['path']} has a secret argument. Add it to slurm_spank_plugins yourself.")
            continue
        entry = {"name": name.removesuffix(".conf"), "path": plugin["path"]}
        entry |= {} if plugin["required"] else {"required": False}
        draft.variables.setdefault("slurm_spank_plugins", []).append(
            entry | ({"args": plugin["args"]} if plugin["args"] else {})
        )


def _add_policy(draft: Draft, conf: Conf, name: str, copy: str) -> str | None:
    key, field = _POLICIES[name]
    if "lua" not in conf.value(key).split(","):
        return f"{key} does not list lua by that name"
    draft.variables.setdefault("slurm_job_submit", {})[field] = copy
    return None


def _is_free(name: str) -> bool:
    """Whether slurm_files takes the name: some folders belong to other variables."""
    verdict = Verdict()
    read_files({name: {"content": ""}}, Files([], Path.read_bytes), verdict)
    return not verdict.errors


def _comes_back(name: str, file: dict[str, Any]) -> bool:
    """slurm_files takes a script by its first line, and renders a template."""
    is_script = file["text"].startswith("#!") and not name.endswith((".lua", ".conf", ".yaml"))
    needs_to_run = bool(file["mode"] & _RUNNABLE) and not name.endswith((".conf", ".yaml"))
    return is_script == needs_to_run and not name.lower().endswith(".j2")


def _plugin_files(plugins: list[dict[str, Any]]) -> Iterator[str]:
    """One in plugstack.conf.d keeps its file. The others get names that sort before or after those."""
    prefix = ""
    for number, plugin in enumerate(plugins):
        if posixpath.dirname(plugin["file"]) == _STACK_FOLDER and plugin["file"].endswith(".conf"):
            prefix = "zz"
            yield posixpath.basename(plugin["file"])
        else:
            stem = re.sub(r"[^A-Za-z0-9_-]", "_", posixpath.basename(plugin["path"]).removesuffix(".so"))
            yield f"{prefix}{number:03}-{stem}.conf"


def _lines(plugins: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    return [(plugin["required"], plugin["path"], plugin["args"]) for plugin in plugins]
