"""Run every check on a set of files."""

import posixpath
from typing import Callable, Dict, Iterator, List, Mapping, Optional

from .flags import check_flags
from .further import check_further
from .gres import check_gres
from .model import Document, Finding
from .needs import Need, check_programs, needs_of
from .nodes import Nodes
from .partitions import check_partitions
from .plugins import check_plugins
from .reading import read_document
from .settings import check_cgroup_conf, check_slurm_conf, check_slurmdbd_conf
from .topology import check_topology
from .values import check_values
from .vocabulary import FILE_KINDS, judging_release

Documents = Dict[str, Document]  # by kind of file


def check_files(files: Mapping[str, str], version: Optional[str]) -> List[Finding]:
    """Judge the files of one cluster, given as path -> text. An Include of a file that is not given is no error."""
    return check_documents(_read_given(files, version))


def host_needs(files: Mapping[str, str], version: Optional[str] = None) -> List[Need]:
    """The plugins, programs and accounts that the settings name. Slurm's defaults are not listed."""
    return list(dict.fromkeys(need for document in _read_given(files, version).values() for need in needs_of(document)))


def read_documents(paths: Mapping[str, str], read: Callable[[str], str], version: Optional[str]) -> Documents:
    release = judging_release(version)
    return {kind: read_document(kind, path, read, release) for kind, path in paths.items()}


def check_documents(documents: Documents) -> List[Finding]:
    return sorted(set(_findings(documents)), key=lambda finding: (finding.file, finding.line, finding))


def _read_given(files: Mapping[str, str], version: Optional[str]) -> Documents:
    texts = {posixpath.normpath(path): text for path, text in files.items()}
    # Of two files with one name, the deeper one is an include.
    deepest_first = sorted(files, key=lambda path: -path.count("/"))
    paths = {posixpath.basename(path): path for path in deepest_first if posixpath.basename(path) in FILE_KINDS}
    return read_documents(paths, lambda path: texts[posixpath.normpath(path)], version)


def _findings(documents: Documents) -> Iterator[Finding]:
    for document in documents.values():
        yield from document.findings
        yield from check_values(document)
        yield from check_flags(document)
        yield from check_plugins(document)
    conf = documents.get("slurm.conf")
    nodes = Nodes(conf) if conf else None
    if conf and nodes:
        yield from nodes.findings
        yield from check_slurm_conf(conf)
        yield from check_programs(conf)
        yield from check_partitions(conf, nodes)
    yield from check_gres(documents.get("gres.conf"), conf, nodes)
    yield from check_topology(documents.get("topology.conf"), conf, nodes)
    yield from check_further(documents)
    if "cgroup.conf" in documents:
        yield from check_cgroup_conf(documents["cgroup.conf"], conf)
    if "slurmdbd.conf" in documents:
        yield from check_slurmdbd_conf(documents["slurmdbd.conf"])
