"""The checks, with all that this host can add: its Slurm, the Lua that Slurm links, its modules and its plugins."""

import glob
import os
from typing import Iterator, List, Mapping, Optional, Sequence

from .._check.checker import read_documents
from .._check.model import ERROR, WARNING, Finding
from .._check.on_disk import PLUGIN_FOLDERS, installed_version, read_text
from .._check.vocabulary import judging_release
from . import interpreter
from .dry_run import dry_run
from .entries import CLI_FILTER, JOB_SUBMIT
from .fields import ExtraFields, read_extra_fields
from .interpreter import Interpreter
from .modules import Modules
from .plugin_files import check_plugin, closed_to_users, plugin_version
from .plugstack import Stack, in_order, matching
from .program import Interface, Program, Source
from .scripts import Rules, cli_filter_rules, job_submit_rules, judge, spank_rules
from .spank_api import SPANK


class Host:
    """`version` is Slurm's and `lua` Lua's, to judge by others than the installed ones. Raises ValueError."""

    def __init__(self, version: Optional[str] = None, lua: Optional[str] = None) -> None:
        self._folders = [folder for pattern in PLUGIN_FOLDERS for folder in sorted(glob.glob(pattern))]
        self._slurm_library = "".join(self._plugin_files("libslurmfull.so")[:1])
        self._version = version or installed_version() or self._client_version()
        self.release = judging_release(self._version)
        self._wanted_lua = lua

    def check_job_submit(
        self,
        path: str,
        text: str,
        modules: Optional[Mapping[str, str]] = None,
        extra_fields: Optional[ExtraFields] = None,
    ) -> List[Finding]:
        rules, patched = job_submit_rules(self.release, extra_fields), read_extra_fields(extra_fields)["request"]
        return self._check(Source(path, text), JOB_SUBMIT, rules, "job_submit_lua.so", modules or {}, sorted(patched))

    def check_cli_filter(self, path: str, text: str, modules: Optional[Mapping[str, str]] = None) -> List[Finding]:
        return self._check(Source(path, text), CLI_FILTER, cli_filter_rules, "cli_filter_lua.so", modules or {}, [])

    def check_spank_script(self, path: str, text: str) -> List[Finding]:
        return self._check(Source(path, text), SPANK, spank_rules, "lua.so", {}, [])

    def check_plugstack(
        self, path: str, files: Optional[Mapping[str, str]] = None, plugin_dirs: Optional[Sequence[str]] = None
    ) -> List[Finding]:
        """`files` stand in for, or add to, what is on the disk. Give "" for one that is to be removed."""
        texts = files or {}
        stack = Stack(
            path,
            lambda file: texts[file] if file in texts else read_text(file),
            lambda pattern: sorted({*glob.glob(pattern), *matching(pattern, texts)}),
        )
        findings = list(stack.findings)
        folders = list(plugin_dirs or self._folders)
        library = self._slurm_library or "".join(self._plugin_files("libslurmfull.so", folders)[:1])
        for plugin in stack.plugins:
            findings += check_plugin(plugin, folders, library, self._version and self._version[:5])
        for file in sorted(stack.files - set(texts)) if library else ():
            # A draft in a private folder is in order.
            if closed_to_users(file) == os.path.realpath(file):
                message = "users cannot read this file, which stops their srun and sbatch; give it mode 0644"
                findings.append(Finding(ERROR, "permissions", file, 0, message, ""))
        return in_order(findings)

    def _check(
        self,
        source: Source,
        interface: Interface,
        rules: Rules,
        plugin: str,
        supplied: Mapping[str, str],
        patched_fields: List[str],
    ) -> List[Finding]:
        linked = interpreter.linked_by(self._plugin_files(plugin) + self._plugin_files("job_submit_lua.so"))
        lua = self._wanted_lua or (linked.version if linked else None)
        slurms = linked if linked and linked.version == lua else None

        def try_out(program: Program) -> Iterator[Finding]:
            real = slurms or _any_interpreter(program.dialects)
            if real:
                yield from dry_run(program, real, self.release, patched_fields, lua is not None)
            else:
                message = f"this host has no Lua {lua or 'library'}, so the script was read but not tried out"
                yield Finding(WARNING, "unchecked-dry-run", source.path, 0, message, "")

        modules = Modules(source.path, supplied, slurms.search_path if slurms else None, read_text)
        findings = judge(source, interface, modules, lua, rules, try_out)
        if interface is not SPANK and self._slurm_library and not self._plugin_files(plugin):
            message = (
                f"this host's Slurm has no {plugin}, and does not start with the script switched on; add Lua to it"
            )
            findings.insert(0, Finding(WARNING, "missing-plugin", source.path, 0, message, ""))
        return findings

    def _plugin_files(self, name: str, folders: Optional[List[str]] = None) -> List[str]:
        return list(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders or self._folders)))

    def _client_version(self) -> Optional[str]:
        """On a login host, from a plugin, since the clients would look for a config file in DNS."""
        versions = (plugin_version(path, self._slurm_library) for path in self._plugin_files("auth_munge.so"))
        return next(versions, None)


def _any_interpreter(versions: List[str]) -> Optional[Interpreter]:
    """The newest, which raises the fewest errors."""
    return next(filter(None, map(interpreter.installed, reversed(versions))), None)


def scripts_at(path: str) -> List[str]:
    """A file, the .lua files of a folder, or those that a pattern matches."""
    pattern = os.path.join(glob.escape(path), "*.lua") if os.path.isdir(path) else path
    found = [path] if os.path.isfile(path) or not glob.has_magic(pattern) else sorted(glob.glob(pattern))
    if not found:
        raise ValueError(f"no script matches {pattern}")
    return found


def plugin_dirs_beside(path: str) -> Optional[List[str]]:
    """PluginDir of the slurm.conf in the same folder, if it is set."""
    conf = os.path.join(os.path.dirname(path), "slurm.conf")
    if not os.path.isfile(conf):
        return None
    value = read_documents({"slurm.conf": conf}, read_text, judging_release(None))["slurm.conf"].value("PluginDir")
    return value.split(":") if value else None
