"""The builder's RPMs reach hosts through the control node, so that no web server or open port is needed."""

from typing import Any, NamedTuple

from ..module_utils._layout import digest
from ._refusal import Refusal
from ._run import Run


class Order(NamedTuple):
    platform: str
    version: str | None


class Delivery(NamedTuple):
    # A tar file on the control node.
    bundle: str | None = None
    problem: str = ""


def undelivered(run: Run) -> list[Order]:
    orders = dict.fromkeys(call["order"] for call in run.get("plan").calls["install"].values() if call["order"])
    return [order for order in orders if not _delivery(run, order).bundle]


def record(run: Run, order: Order, delivery: Delivery) -> None:
    """A later builder may have what an earlier one lacks."""
    problem = "\n".join(filter(None, (_delivery(run, order).problem, delivery.problem)))
    run.put(_name(order), delivery._replace(problem=problem))


def install_call(run: Run, host: str) -> tuple[dict[str, Any], dict[str, str]]:
    """The arguments of host_install, and the files to upload for it."""
    arguments = run.get("calls/install", host)
    order = arguments.pop("order")
    if not order:
        return arguments, {}
    delivery = _delivery(run, order)
    if not delivery.bundle:
        which = f"Slurm {order.version}" if order.version else "Slurm"
        raise Refusal(
            f"no builder can supply {which} for {order.platform}:\n{delivery.problem}\n"
            "Restore that build, build for this system, or name a mirror in slurm_repository."
        )
    return arguments, {"bundle": delivery.bundle}


def _delivery(run: Run, order: Order) -> Delivery:
    return Delivery(*run.get(_name(order), default=()))


def _name(order: Order) -> str:
    return "delivery-" + digest(repr(order).encode())
