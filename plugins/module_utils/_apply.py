"""Carry out one host's share of a plan, or take it back."""

import os
from typing import Any, Dict, List, Optional

from . import _daemons, _files, _systemd
from ._commands import must
from ._extras_layout import is_runner
from ._layout import PREVIOUS, WRITTEN, without_passwords
from ._manifest import Manifest


def differences(work: Dict[str, Any]) -> List[Dict[str, str]]:
    """The diffs, in Ansible's form, of the files that the plan chose to show."""
    shown = {entry["path"]: entry["content"] for entry in work["files"] if entry.get("show")}
    shown.update({path: "" for path in work["remove"] if _is_public(path)})
    return [
        {
            "before_header": path,
            "after_header": path,
            "before": without_passwords((_files.read(path) or b"").decode(errors="replace")),
            "after": content,
        }
        for path, content in shown.items()
    ]


def _is_public(path: str) -> bool:
    """By our own copy, whose mode nobody has changed."""
    found = _files.describe(WRITTEN + path)
    return bool(found and int(found["mode"], 8) & 0o004)


def apply(work: Dict[str, Any], change: str, secrets: Dict[str, bytes]) -> None:
    manifest = Manifest()
    manifest.begin(change)
    contents: Dict[str, Optional[bytes]] = dict.fromkeys(work["remove"])
    for entry in work["files"]:
        contents[entry["path"]] = secrets[entry["secret"]] if entry.get("secret") else entry["content"].encode()
    _write_ahead(manifest, work, contents)

    for name, seconds in work["pause"].items():
        _daemons.pause(name, seconds)
    for name in work["retire"]:
        # Something else may have come to rely on the database server.
        if name != "mariadb":
            _daemons.stop(name, for_good=True)
        manifest.services.remove(name)
        manifest.pending.pop(name, None)
    for place in work["places"]:
        _make_place(place)
    for entry in work["files"]:
        _put(entry["path"], contents[entry["path"]], entry)
    for path in work["remove"]:
        _put(path, None, {})
        manifest.note(path, None)
    manifest.save()
    _run_services(manifest, work["services"])


def restore_files(work: Dict[str, Any], change: str) -> None:
    """Put back the files that `change` found. Its services then owe the restart that revive() gives them."""
    manifest = Manifest()
    if manifest.undo.get("change") != change:
        return
    _note_partitions(manifest, work["services"])
    for name, ran in manifest.undo["services"].items():
        manifest.pending[name] = ["restart"]
        if not ran and name != "munge":
            _daemons.stop(name)
    manifest.save()
    for path, old in manifest.undo["files"].items():
        if not old and is_runner(path):
            continue
        content = _files.read(PREVIOUS + path) if old else None
        if content != _files.read(path):
            _put(path, content, old)
        manifest.note(path, content if old and old["ours"] else None)
    manifest.undo["files"], manifest.services = {}, list(manifest.undo["managed"])
    manifest.save()


def revive(work: Dict[str, Any], change: str, until: Optional[str] = None) -> None:
    """Restart what ran before `change`: all of it, or only as far as the service `until`."""
    manifest = Manifest()
    if manifest.undo.get("change") != change:
        return
    known = {service["name"]: service for service in work["services"]}
    ran = [name for name, was_active in sorted(manifest.undo["services"].items()) if was_active]
    # They were declared in the order in which they must start. One that was retired may be needed by the others.
    names = [*(name for name in ran if name not in known), *(name for name in known if name in ran)]
    if until:
        names = names[: names.index(until) + 1] if until in names else []
    _run_services(manifest, [known.get(name, {"name": name}) for name in names])


def _write_ahead(manifest: Manifest, work: Dict[str, Any], contents: Dict[str, Optional[bytes]]) -> None:
    """Record all that the next run needs to finish or undo this one, before anything changes."""
    outdated = [entry["path"] for entry in work["files"] if entry.get("catches_up")]
    for path, content in contents.items():
        if path in outdated:
            manifest.forget_previous(path)
        else:
            manifest.keep_previous(path, content)
        if content is not None:
            manifest.note(path, content)
    touched = [*work["owed"], *work["retire"]]
    if touched:
        for name, state in _systemd.states(touched).items():
            manifest.undo["services"].setdefault(name, state["active"])
    for name, actions in work["owed"].items():
        manifest.pending[name] = actions
    manifest.pending = {name: actions for name, actions in manifest.pending.items() if actions}
    manifest.places = sorted(
        {*manifest.places, *(place["path"] for place in work["places"] if place["kind"] != "file")}
    )
    _note_partitions(manifest, work["services"])
    manifest.save()


def _note_partitions(manifest: Manifest, services: List[Dict[str, Any]]) -> None:
    for service in services:
        if service["name"] == "slurmctld":
            # Imported here, so that a compute node never compiles it.
            from . import _servers

            _servers.note_partitions(service, manifest)


def _put(path: str, content: Optional[bytes], access: Dict[str, Any]) -> None:
    """Write or remove a file, and our own copy of it."""
    for target in (path, WRITTEN + path):
        if content is None:
            _files.remove(target)
        elif access.get("secret") and _files.read(target) == content:
            # A key that looked newer than its daemon would have that restarted.
            _files.set_access(target, access["owner"], access["mode"])
        else:
            _files.write(target, content, access["owner"], access["mode"])


def _make_place(place: Dict[str, Any]) -> None:
    if place["kind"] == "log":
        _files.make_folder(os.path.dirname(place["path"]))
        os.close(os.open(place["path"], os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    elif place["kind"] != "file":
        _files.make_folder(place["path"])
    if place["kind"] != "parent":
        _files.set_access(place["path"], place["owner"], place["mode"])


def _run_services(manifest: Manifest, services: List[Dict[str, Any]]) -> None:
    names = [service["name"] for service in services]
    disabled = [name for name, state in (_systemd.states(names) if names else {}).items() if not state["enabled"]]
    if disabled:
        _daemons.enable(disabled)
    # A restart may be owed to a unit file that an earlier, interrupted call wrote.
    if disabled or any("restart" in manifest.pending.get(service["name"], []) for service in services):
        must(["systemctl", "daemon-reload"], timeout=300)
    for service in services:
        name = service["name"]
        _daemons.act(service, manifest.pending.get(name, []), manifest)
        manifest.pending.pop(name, None)
        manifest.services = sorted({*manifest.services, name})
        manifest.save()
