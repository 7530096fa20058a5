"""Put the plugin into a host's collectd, or take it out. It has a record of its own, apart from Slurm's changes."""

import contextlib
import os
import re
import shutil
import tempfile
import time
from typing import Any, Dict, List, Optional

from . import _daemons, _files, _platforms, _systemd
from ._collectd_site import LAYOUTS, Layout, config_texts, loaded_plugins
from ._collectd_state import LIBRARY, STATE, request_digest
from ._commands import HostError, must, run
from ._layout import digest, load, read_text, store
from ._packages import HOLD_BACK, MANAGERS

# Debian's collectd-core comes with no config.
_MAIN = """# Written by hpcops.slurm because there was none. It is yours to edit.
FQDNLookup false
<Include "{folder}">
  Filter "*.conf"
</Include>
"""
_WRITERS = re.compile(r"write_\w+|amqp1?|csv|grpc|mqtt|network|postgresql|rrdcached|rrdtool|unixsock")
# collectd tells systemd that it is ready before its plugins start.
_SETTLE_SECONDS = 1
_LISTEN_SECONDS = 5

Contents = Dict[str, Optional[str]]  # None for a file that is absent


def wanted_files(request: Optional[Dict[str, Any]]) -> Contents:
    layout = LAYOUTS[_platforms.detect()[0]]
    files: Contents = dict.fromkeys(load(STATE).get("files", {}))
    if request:
        files.update({f"{LIBRARY}/{name}": text for name, text in request["code"].items()})
        files[layout.ours] = request["config"]
    return files


def deploy(request: Dict[str, Any]) -> List[str]:
    """Return warnings. If collectd does not take the new files, it gets the previous ones back."""
    family = _platforms.detect()[0]
    layout, state, files = LAYOUTS[family], load(STATE), wanted_files(request)
    before = _systemd.states(["collectd"])["collectd"]
    endpoint = request["prometheus"]
    _install(family, bool(endpoint))
    digests = {path: digest(text.encode()) for path, text in files.items() if text is not None}
    if not os.path.exists(layout.main):
        files[layout.main] = _MAIN.format(folder=layout.folder)
    previous = {path: read_text(path) for path in files}
    # With no request on record, the next run finishes this one if it is interrupted.
    store(STATE, {"files": {**state.get("files", {}), **digests}})
    restarted = False
    try:
        _write(files)
        warnings = _check(layout, bool(endpoint))
        restarted = True
        _restart(endpoint)
    except HostError as error:
        _write(previous)
        if restarted:
            run(["systemctl", "reset-failed", "collectd"])
            run(["systemctl", "restart" if before["active"] else "stop", "collectd"], timeout=120)
        if state:
            store(STATE, state)
        else:
            _forget()
        raise HostError(f"{error}\nThe previous collectd config is back in place.") from error
    run(["systemctl", "enable", "collectd"])
    store(STATE, {"request": request_digest(request), "files": digests})
    return warnings


def withdraw() -> None:
    """Remove our files. collectd stops only if nothing else is in its config."""
    layout = LAYOUTS[_platforms.detect()[0]]
    store(STATE, {"files": load(STATE)["files"]})
    _write(wanted_files(None))
    if _systemd.is_active("collectd"):
        if loaded_plugins(config_texts(layout.main)):
            _try_config(layout.main)
            _restart()
        else:
            _daemons.stop("collectd", for_good=True)
    _forget()


def _forget() -> None:
    shutil.rmtree(LIBRARY, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(LIBRARY))
    _files.remove(STATE)


def _install(family: str, prometheus: bool) -> None:
    if family == "el":
        _ensure(family, ["collectd", "collectd-python"] + ["collectd-write_prometheus"] * prometheus)
        return
    _ensure(family, ["collectd-core"])
    # Debian only suggests the plugins' libraries, under names that differ from release to release.
    suggested = must(["dpkg-query", "--show", "--showformat=${Suggests}", "collectd-core"])
    needed = "libpython3" + ("|libmicrohttpd|libprotobuf-c" if prometheus else "")
    _ensure(family, re.findall(rf"\b(?:{needed})[\w.]*", suggested))


def _ensure(family: str, names: List[str]) -> None:
    manager = MANAGERS[family]
    missing = sorted(set(names) - set(manager.installed(names)))
    if missing:
        manager.refresh()
        try:
            manager.install(dict.fromkeys(missing), HOLD_BACK)
        except HostError as error:
            raise HostError(str(error) + ("\nOn EL, collectd comes from EPEL." if family == "el" else "")) from error
        run(["systemctl", "daemon-reload"])


def _write(files: Contents) -> None:
    for path, text in files.items():
        if text is None:
            _files.remove(path)
        elif text != read_text(path):
            _files.write(path, text.encode(), "root", "0644")


def _check(layout: Layout, prometheus: bool) -> List[str]:
    texts = config_texts(layout.main)
    if texts.pop(os.path.realpath(layout.ours), None) is None:
        raise HostError(f'{layout.main} does not read {layout.ours}. Add the line: Include "{layout.folder}/*.conf"')
    plugins = loaded_plugins(texts)
    if prometheus and "write_prometheus" in plugins:
        raise HostError(
            f"{plugins['write_prometheus']} loads write_prometheus already, and collectd has only one such endpoint. "
            "Remove slurm_metrics.prometheus: the values will appear on yours."
        )
    _try_config(layout.main)
    if prometheus or any(map(_WRITERS.fullmatch, plugins)):
        return []
    return ["collectd has no write plugin, so its values go nowhere. Set slurm_metrics.prometheus, or load one."]


def _try_config(main: str) -> None:
    """`collectd -t` of 5.12 reads nothing. A BaseDir that cannot exist ends collectd just after it has read all."""
    with tempfile.NamedTemporaryFile("w") as trial:
        trial.write(f'Include "{main}"\nBaseDir "/dev/null/trial"\n')
        trial.flush()
        said = run(["collectd", "-f", "-C", trial.name]).output
    if re.search("config file failed|Parse error in file", said):
        lines = [line for line in said.splitlines() if "successfully loaded" not in line]
        raise HostError("collectd refuses its config:\n" + "\n".join(lines[-8:]))


def _restart(endpoint: Optional[Dict[str, Any]] = None) -> None:
    began = time.time()
    run(["systemctl", "reset-failed", "collectd"])
    started = run(["systemctl", "restart", "collectd"], timeout=120).rc == 0
    time.sleep(_SETTLE_SECONDS)
    if not started or not _systemd.is_active("collectd"):
        problem = "did not start"
    elif endpoint and not _listens(endpoint["address"], endpoint["port"]):
        problem = "is not listening on {address} port {port}; check slurm_metrics.prometheus".format(**endpoint)
    else:
        return
    said = run(["journalctl", "--unit=collectd", f"--since=@{int(began)}", "--output=cat", "--lines=12"]).stdout
    raise HostError(f"collectd {problem}:\n{said.rstrip()}")


def _listens(address: str, port: int) -> bool:
    """collectd runs on without a plugin that could not start."""
    wanted = {f"{address}:{port}", f"[{address}]:{port}", f"*:{port}" if address == "::" else ""}
    for __ in range(_LISTEN_SECONDS * 2):
        sockets = must(["ss", "--listening", "--tcp", "--numeric", "--processes"]).splitlines()
        if any('"collectd"' in line and wanted.intersection(line.split()) for line in sockets):
            return True
        time.sleep(0.5)
    return False
