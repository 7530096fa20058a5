"""slurm_metrics, and the collectd config and code that it makes."""

import ipaddress
import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..module_utils._collectd_state import LIBRARY
from . import _input
from ._refusal import BadInput

_CODE = Path(__file__).parent.parent / "module_utils"
_CODE_FILES = ("_commands.py", "_usage.py", "_core_states.py")
_MODULE = posixpath.basename(LIBRARY) + "._core_states"
_LONGEST_INTERVAL = 3600


@dataclass(frozen=True)
class Metrics:
    host: str
    interval: int
    timeout: int
    jobs: bool
    # The address and port, if Prometheus is served.
    prometheus: tuple[str, int] | None


def read_metrics(value: Any) -> Metrics:
    fields = _input.record(value, "slurm_metrics", ["host", "interval", "timeout", "jobs", "prometheus"])
    interval = _within(fields.get("interval", 30), "slurm_metrics.interval", _LONGEST_INTERVAL, "seconds")
    timeout = fields.get("timeout", min(10, interval))
    return Metrics(
        host=_input.text(
            fields.get("host", "slurm"),
            "slurm_metrics.host",
            r"[A-Za-z0-9_.-]{1,63}",
            "a name of up to 63 letters, digits, dots, dashes and underscores",
        ),
        interval=interval,
        timeout=_within(timeout, "slurm_metrics.timeout", interval, "seconds, no more than the interval"),
        jobs=_input.boolean(fields.get("jobs", True), "slurm_metrics.jobs"),
        prometheus=_prometheus(fields.get("prometheus", False), "slurm_metrics.prometheus"),
    )


def request(metrics: Metrics) -> dict[str, Any]:
    """The argument of the metrics module."""
    return {
        "config": config(metrics),
        "code": {name: (_CODE / name).read_text() for name in _CODE_FILES} | {"__init__.py": ""},
        "prometheus": metrics.prometheus and {"address": metrics.prometheus[0], "port": metrics.prometheus[1]},
    }


def config(metrics: Metrics) -> str:
    """Nothing here is a global setting of collectd's."""
    lines = [
        "# Written by hpcops.slurm from slurm_metrics. Edits are overwritten.",
        "LoadPlugin python",
        "<Plugin python>",
        f'  ModulePath "{posixpath.dirname(LIBRARY)}"',
        f'  Import "{_MODULE}"',
        f'  <Module "{_MODULE}">',
        f'    Host "{metrics.host}"',
        f"    Interval {metrics.interval}",
        f"    Timeout {metrics.timeout}",
        f"    Jobs {str(metrics.jobs).lower()}",
        "  </Module>",
        "</Plugin>",
    ]
    if metrics.prometheus:
        lines += [
            "LoadPlugin write_prometheus",
            "<Plugin write_prometheus>",
            f'  Host "{metrics.prometheus[0]}"',
            f'  Port "{metrics.prometheus[1]}"',
            "  # No timestamps: with them, Prometheus repeats a value for 5 minutes after it has gone.",
            "  StalenessDelta 0",
            "</Plugin>",
        ]
    return "\n".join(lines) + "\n"


def _prometheus(value: Any, where: str) -> tuple[str, int] | None:
    if not isinstance(value, dict):
        try:
            if not _input.boolean(value, where):
                return None
        except BadInput:
            raise BadInput(
                f"{where} is {_input.shown(value)}; make it true, false or such as {{address: 0.0.0.0, port: 9103}}."
            ) from None
        value = {}
    fields = _input.record(value, where, ["address", "port"])
    address = fields.get("address", "127.0.0.1")
    expected = "an IP address, such as 127.0.0.1, or 0.0.0.0 for every interface"
    try:
        address = ipaddress.ip_address(_input.text(address, where + ".address", r"[0-9A-Fa-f.:]+", expected))
    except ValueError:
        raise BadInput(f"{where}.address is {_input.shown(address)}; make it {expected}.") from None
    return str(address), _within(fields.get("port", 9103), where + ".port", 65535, "a TCP port")


def _within(value: Any, where: str, most: int, unit: str) -> int:
    expected = f"a whole number from 1 to {most} ({unit})"
    number = int(_input.text(value, where, r"[0-9]{1,10}", expected))
    if not 1 <= number <= most:
        raise BadInput(f"{where} is {number}; make it {expected}.")
    return number
