"""Inventories and surveys for the tests of the control node's logic."""

from pathlib import Path

from plugins.module_utils._layout import MUNGE_KEY, SLURM_CONF
from plugins.plugin_utils._input import Files
from plugins.plugin_utils._model import build_cluster
from plugins.plugin_utils._settings import read_settings
from plugins.plugin_utils._surveys import Surveys

HARDWARE = {"CPUs": 8, "Sockets": 2, "CoresPerSocket": 2, "ThreadsPerCore": 2, "RealMemory": 64000}
PLUGINS = ["auth_munge", "cgroup_v2", "jobacct_gather_cgroup", "mpi_pmix", "proctrack_cgroup", "select_cons_tres"]
PLUGINS += ["task_affinity", "task_cgroup", "job_submit_lua", "select_linear", "accounting_storage_slurmdbd"]


class Inventory:
    def __init__(self, shared, per_host, groups):
        self.groups = {"slurm_controller": ["ctl"], "slurm_compute": ["n1", "n2"]} | groups
        self._shared, self._per_host = shared, per_host

    def written(self, host):
        return self._shared | self._per_host.get(host, {})

    def value(self, host, name):
        return self.written(host)[name]


def settings_of(hosts=None, groups=None, folder=Path("/nonexistent"), **variables):
    return read_settings(Inventory(variables, hosts or {}, groups or {}), Files([folder], Path.read_bytes))


def survey(name, member=False, key=None, **overrides):
    """A host with Slurm installed. A member also runs it."""
    state = {"active": member, "enabled": member, "since": 0}
    files = {SLURM_CONF: {"digest": "conf"} if member else None, MUNGE_KEY: {"digest": key} if key else None}
    return {
        "hostname": name,
        "addresses": ["192.0.2.1"],
        "family": "debian",
        "platform": "debian 13",
        "version": "24.11.5-4",
        "plugins": PLUGINS,
        "account": {"uid": 64030, "gid": 64030, "local": True},
        "lacking": {"user": [], "group": [], "program": [], "library": []},
        "manifest": {"files": {SLURM_CONF: "conf"} if member else {}, "services": ["munge"] * member, "pending": {}},
        "files": files,
        "places": {},
        "services": dict.fromkeys(("munge", "slurmctld", "slurmd"), state)
        | {name: {"active": False, "enabled": False} for name in ("slurmdbd", "mariadb", "slurmrestd", "sackd")}
        | {"firewalld": {"active": False}},
        "access": {"present": False, "in_order": False, "objection": None, "notes": []},
        "munge_problem": None,
        "hardware": HARDWARE,
        "cgroups": {"version": "v2", "problem": None},
        "clock_offset": (0, 1),
        "time": 1000,
    } | overrides


def controller(record=None, conf=None, unresolved=(), **overrides):
    """A new controller or, given its slurm.conf, an established one."""
    state = {"/var/spool/slurmctld": "cluster" if conf else None}
    return survey("ctl", member=bool(conf), **{"key": "key" if conf else None} | overrides) | {
        "memory": {"record": record or {}, "texts": {"slurm.conf": conf}, "applied": conf},
        "controller": {
            "lock": {},
            "state": state,
            "unresolved": list(unresolved),
            "nodes": None,
            "controllers": {},
            "cluster_id": "",
        },
    }


def cluster_of(settings=None, **surveys):
    """Each host has a plain survey, unless it is given one, or None for no answer."""
    settings = settings or settings_of()
    answers = {host: survey(host) for host in settings.hosts} | {"ctl": controller()} | surveys
    return build_cluster(settings, Surveys({host: found for host, found in answers.items() if found}, "ctl"))


def conf_of(**variables):
    return cluster_of(settings_of(**variables)).sources["slurm.conf"].splitlines()


def established(settings=None, **surveys):
    """The controller's survey after a first run."""
    first = cluster_of(settings, **surveys)
    return controller(first.record.stored(), first.sources["slurm.conf"])
