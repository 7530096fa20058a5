"""Check a file on this host together with the files beside it, letting an installed Slurm overrule the tables."""

import errno
import glob
import os
import re
from typing import Dict, Iterator, List, Optional, Tuple

from .._commands import run
from .checker import Documents, check_documents, read_documents
from .model import ERROR, WARNING, Finding
from .plugins import named_plugins
from .vocabulary import FILE_KINDS, judging_release

MAX_BYTES = 64 * 1024 * 1024
PLUGIN_FOLDERS = ("/usr/lib64/slurm", "/usr/lib/*/slurm-wlm", "/usr/lib/*/slurm", "/usr/local/lib/slurm")


def check_path(path: str, version: Optional[str]) -> Tuple[List[Finding], str]:
    """Return the findings and the release that they are for. Raises ValueError or OSError for a bad argument."""
    installed = installed_version()
    release = judging_release(version or installed)
    paths, findings = _find_files(os.path.abspath(path))
    documents = read_documents(paths, read_text, release)
    findings += [finding for document in documents.values() for finding in document.unread]
    findings += check_documents(documents)
    if "slurm.conf" in documents:
        findings = list(_with_folder_in_view(findings, documents))
        if installed and (version or installed)[:5] == installed[:5]:
            findings = _overruled(findings, documents)
    return sorted(findings, key=lambda finding: (finding.file, finding.line)), release


def read_text(path: str) -> str:
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    if os.path.getsize(path) > MAX_BYTES:
        raise OSError(errno.EFBIG, f"Larger than the limit of {MAX_BYTES >> 20} MiB", path)
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return file.read()


def _find_files(path: str) -> Tuple[Dict[str, str], List[Finding]]:
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    paths = {}
    if folder != path:
        os.stat(path)
        kinds = [kind for kind in FILE_KINDS if kind in os.path.basename(path).lower()]
        if not kinds:
            raise ValueError(f"the name of {path} does not tell its kind; it must hold one of {', '.join(FILE_KINDS)}")
        paths[kinds[0]] = path
    skipped = []
    for kind in FILE_KINDS:
        beside = os.path.join(folder, kind)
        if kind not in paths and os.path.isfile(beside):
            if os.access(beside, os.R_OK):
                paths[kind] = beside
            else:
                skipped.append(Finding(WARNING, "unreadable", beside, 0, "this user cannot read it; use become", ""))
    if not paths:
        raise ValueError(f"{path} holds no readable {', '.join(FILE_KINDS)}; give the folder that does")
    return paths, skipped


def _with_folder_in_view(findings: List[Finding], documents: Documents) -> Iterator[Finding]:
    conf = documents["slurm.conf"]
    folder = os.path.dirname(conf.path)
    for finding in findings:
        if finding.rule != "missing-topology":
            yield finding
        elif conf.release < "25.05" or not os.path.exists(os.path.join(folder, "topology.yaml")):
            yield finding._replace(severity=ERROR)
    # Only a controller needs the script, and this may be another host's folder.
    for plugin in named_plugins(conf):
        if plugin.name == "job_submit/lua" and not os.path.exists(os.path.join(folder, "job_submit.lua")):
            message = f"{plugin.setting} stops slurmctld unless job_submit.lua is beside its slurm.conf; add the script"
            yield plugin.setting.warning("missing-script", message)


def installed_version() -> Optional[str]:
    # The daemons tell their version without a config file. The clients would look for one in DNS.
    for daemon in ("slurmctld", "slurmd", "slurmdbd"):
        match = re.search(r"\d\d\.\d\d\.\d+", run([daemon, "-V"], timeout=10).stdout)
        if match:
            return match.group()
    return None


def _overruled(findings: List[Finding], documents: Documents) -> List[Finding]:
    """Drop what the tables call unknown and this host's Slurm takes: a site's own plugin, or a newer key."""
    conf = documents["slurm.conf"]
    folders = conf.value("PluginDir").split(":") if "PluginDir" in conf.settings else PLUGIN_FOLDERS
    present = {os.path.basename(path) for folder in folders for path in glob.glob(os.path.join(folder, "*.so"))}
    lacking = {
        plugin.setting.key for plugin in named_plugins(conf) if plugin.name.replace("/", "_") + ".so" not in present
    }
    in_conf = {finding for finding in conf.findings if finding.rule == "unknown-key"}
    parses = in_conf and run(["scontrol", "show", "hostnames", "x"], 10, {"SLURM_CONF": conf.path}).rc == 0
    taken = in_conf if parses else set()
    own_plugins = {(s.file, s.line) for key, s in conf.settings.items() if key not in lacking}
    return [
        finding
        for finding in findings
        if finding not in taken
        and not (finding.rule == "unknown-plugin" and (finding.file, finding.line) in own_plugins)
    ]
