"""Restart and reload slurmctld, slurmdbd and slurmrestd, and prove that they answer."""

import time
from typing import Any, Dict

from . import _failover, _slurmdbd, _slurmrestd, _systemd, _units
from ._backup import owed
from ._commands import HostError
from ._database import Database
from ._layout import SLURM_CONF
from ._manifest import Manifest
from ._slurm import Controller


def note_partitions(slurmctld: Dict[str, Any], manifest: Manifest) -> None:
    """Record the states that the partitions are to have once the controller has taken a change."""
    if not _stands_by(slurmctld):
        controller = Controller.running()
        live = controller.partitions() if controller else {}
        manifest.partitions = {**live, **manifest.partitions, **slurmctld.get("partitions", {})}


def _stands_by(slurmctld: Dict[str, Any]) -> bool:
    """All controllers but the lead take a change with the nodes."""
    return slurmctld.get("stage") == "nodes"


def _act_on_slurmctld(service: Dict[str, Any], restart: bool, reload: bool, manifest: Manifest) -> None:
    if not _stands_by(service):
        _lead(service, restart, reload, manifest)
    elif restart or reload:
        _units.renew("slurmctld", restart)
        _units.settle("slurmctld")
        # A primary that returns takes charge, and for a moment nobody answers.
        _await_controller(Controller(), was_acting_backup=False)


def _lead(service: Dict[str, Any], restart: bool, reconfigure: bool, manifest: Manifest) -> None:
    controller = Controller()
    was_acting = _systemd.is_active("slurmctld") and _failover.is_backup_in_charge(SLURM_CONF)
    _failover.stamp_state()
    if restart:
        _units.renew("slurmctld", restart=True)
        _await_controller(controller, was_acting)
        owed.hold_jobs(controller)
        controller.set_partitions(manifest.partitions)
    # Only a reconfigure sends the files to hosts that take their config from the controller.
    if reconfigure or (restart and service.get("serves")):
        controller.answers()
        result = controller.reconfigure()
        if result.rc != 0:
            raise HostError("slurmctld refused the new config: " + result.output)
        _await_controller(controller, was_acting)
    controller.set_partitions(manifest.partitions)
    manifest.partitions = {}
    if service.get("drain"):
        controller.drain(service["drain"]["nodes"], service["drain"]["reason"])


def _await_controller(controller: Controller, was_acting_backup: bool) -> None:
    deadline = time.monotonic() + _units.START_SECONDS
    while True:
        # Asking a dead controller takes its whole MessageTimeout, so ask systemd first.
        time.sleep(0.1)
        if not _systemd.is_active("slurmctld"):
            raise HostError("slurmctld died:")
        if controller.answers():
            return
        if was_acting_backup:
            _failover.take_charge_again()
        if time.monotonic() > deadline:
            raise HostError(f"slurmctld runs, but has not answered in {_units.START_SECONDS} s:")


def _act_on_slurmdbd(service: Dict[str, Any], restart: bool, reload: bool, manifest: Manifest) -> None:
    if restart or reload:
        _slurmdbd.prepare(is_local="mariadb" in manifest.services)
        owed.load_database()
        _units.renew("slurmdbd", restart)
        _slurmdbd.await_answer()
        # The answer may have been the other one's.
        if "dbdbackuphost" in Database.of().settings:
            _units.settle("slurmdbd")
    if service.get("cluster"):
        _slurmdbd.register(service["cluster"])


def _act_on_slurmrestd(service: Dict[str, Any], restart: bool, reload: bool, manifest: Manifest) -> None:
    if restart or reload:
        _units.renew("slurmrestd", restart)
        if service.get("listen"):
            _slurmrestd.await_answer(service["listen"])


ACTS = {"slurmctld": _act_on_slurmctld, "slurmdbd": _act_on_slurmdbd, "slurmrestd": _act_on_slurmrestd}
