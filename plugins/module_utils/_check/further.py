"""Judge acct_gather.conf, job_container.conf, helpers.conf and oci.conf, alone and against slurm.conf."""

from typing import Dict, Iterator

from .model import Document, Finding

# A key of acct_gather.conf is known only to its plugin: the key's start -> where the plugin is named, and its names.
_GATHERERS = {
    "ProfileInfluxDB": ("AcctGatherProfileType", ("influxdb",)),
    "ProfileHDF5": ("AcctGatherProfileType", ("hdf5",)),
    "EnergyIPMI": ("AcctGatherEnergyType", ("ipmi", "xcc")),
    "EnergyXCC": ("AcctGatherEnergyType", ("xcc",)),
    "InfinibandOFED": ("AcctGatherInterconnectType", ("ofed",)),
    "InterconnectOFED": ("AcctGatherInterconnectType", ("ofed",)),
    "Sysfs": ("AcctGatherInterconnectType", ("sysfs",)),
}
_REQUIRED = {
    "acct_gather_profile/hdf5": ("ProfileHDF5Dir",),
    "acct_gather_profile/influxdb": ("ProfileInfluxDBHost", "ProfileInfluxDBDatabase", "ProfileInfluxDBRTPolicy"),
}
# File -> the keys that may name its plugin, a word of that name, and the setting to suggest.
_READERS = {
    "job_container.conf": (("JobContainerType", "NamespaceType"), "tmpfs", "JobContainerType=job_container/tmpfs"),
    "helpers.conf": (("NodeFeaturesPlugins",), "helpers", "NodeFeaturesPlugins=node_features/helpers"),
    "burst_buffer.conf": (("BurstBufferType",), "", "BurstBufferType"),
}


def check_further(documents: Dict[str, Document]) -> Iterator[Finding]:
    whole = {kind: document for kind, document in documents.items() if not document.unread}
    if "oci.conf" in whole:
        yield from _oci(whole["oci.conf"])
    if "job_container.conf" in whole:
        yield from _job_container(whole["job_container.conf"])
    conf = whole.get("slurm.conf")
    if not conf:
        return
    if "acct_gather.conf" in documents:
        yield from _acct_gather(documents["acct_gather.conf"], conf)
    for kind, (keys, word, setting) in _READERS.items():
        if kind in documents and not any(conf.value(key) and word in conf.value(key) for key in keys):
            for written in documents[kind].written[:1]:
                yield written.setting.warning("no-effect", f"Slurm does not read {kind}; set {setting} in slurm.conf")


def _acct_gather(gather: Document, conf: Document) -> Iterator[Finding]:
    for key, setting in gather.settings.items():
        for start, (slot, names) in _GATHERERS.items():
            loaded = conf.value(slot) + conf.value("AcctGatherInfinibandType")
            if key.startswith(start) and not any(name in loaded for name in names):
                message = f"{key} stops the daemons unless {slot} names {' or '.join(names)}; set that, or remove this"
                yield setting.error("conflict", message)
    required = list(_REQUIRED.get(conf.value("AcctGatherProfileType"), ()))
    required += ["ProfileInfluxDBUser"] if "ProfileInfluxDBPass" in gather.settings else []
    for key in required:
        if key not in gather.settings and not gather.unread:
            yield gather.whole_file(key).error("missing-key", f"the profile plugin needs {key}; add it")


def _job_container(container: Document) -> Iterator[Finding]:
    paths = [written.setting for written in container.written if written.setting.key == "BasePath"]
    if container.written and not paths and not container.findings:
        yield container.whole_file("BasePath").error("missing-key", "BasePath is required; add BasePath=FOLDER")
    for path in paths:
        if not path.value.startswith("/") and path.value.lower() != "none":
            yield path.error("bad-value", f"{path} is not valid; give an absolute path, or none")


def _oci(oci: Document) -> Iterator[Finding]:
    """No daemon reads this as it starts: a mistake would show only as jobs with containers fail."""
    given = {key for key in oci.settings if key.startswith("RunTime") and key != "RunTimeEnvExclude"}
    if "RunTimeRun" in given and given & {"RunTimeCreate", "RunTimeStart"}:
        yield oci.settings["RunTimeRun"].error("conflict", "RunTimeRun cannot go with RunTimeCreate or RunTimeStart")
    elif oci.settings and not oci.findings:
        required = ["RunTimeDelete", "RunTimeKill", "RunTimeQuery", "RunTimeCreate", "RunTimeStart"]
        if "RunTimeRun" in given:
            required = [] if "IgnoreFileConfigJson" in oci.settings else required[: 3 if oci.release < "23.02" else 2]
        for key in required:
            if key not in given:
                yield oci.whole_file(key).error("missing-key", f"{key} is required; add it")
