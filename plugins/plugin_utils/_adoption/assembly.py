"""From what the hosts said to the draft of an inventory."""

import json

from ...module_utils._hostlist import HostlistError
from ...module_utils._versions import UNKNOWN_RELEASE, release_of
from .._control_roles import mariadb_options
from .._refusal import Refusal, by_message
from . import proof, variables
from .conf import Conf
from .consent import DIGEST_LENGTH, VARIABLE
from .draft import Draft, Reading
from .hosts import Census, add_inventory
from .review import review
from .scripts import add_files, add_plugins
from .topology import add_topology


def draft_of(census: Census) -> Draft:
    draft, conf, lead = Draft(), census.conf, census.lead
    add_inventory(draft, census)
    readings = {host: census.readings[host] for host in draft.host_variables if host in census.readings}
    release = release_of(lead["package"] or census.live["config"].get("slurm_version", ""))
    if release != UNKNOWN_RELEASE:
        draft.variables["slurm_version"] = release
    variables.add_slurm_conf(draft, conf, release, census.live["config"])
    originals = {"slurm.conf": conf, "cgroup.conf": _add_cgroups(draft, census)}
    _add_gres(draft, census)
    draft.variables["slurm_firewall"] = False
    draft.comments["slurm_firewall"] = "The firewalls stay as they are."
    if any(reading["served"] for reading in readings.values()):
        draft.variables["slurm_configless"] = True
    if "slurm_database" in draft.groups:
        originals["slurmdbd.conf"] = _add_database(draft, readings)
    add_files(draft, conf, readings)
    loading = [
        *draft.groups.get("slurm_compute", []),
        *draft.groups.get("slurm_login", draft.groups["slurm_controller"]),
    ]
    add_plugins(draft, conf, {host: readings[host] for host in loading if host in readings})
    add_topology(draft, conf, lead["lines"].get("topology.conf", []), release)
    _add_accounts(draft, census)
    review(draft, census, readings)
    draft.variables[VARIABLE] = {
        "files": {path: full[:DIGEST_LENGTH] for path, full in sorted(lead["digests"].items())}
    }
    draft.comments[VARIABLE] = "site.yml may replace these files, unless they have been edited since they were read."
    try:
        proof.cancel_defaults(draft, originals, census.live["config"])
        proof.prove(draft, originals)
    except Refusal as refusal:
        draft.unresolved += proof.refusal_lines(refusal)
    if "slurm_configless" in draft.variables and "plugstackconfig" not in conf.keys:
        draft.comments["slurm_config.PlugStackConfig"] = "delete this before you add SPANK plugins"
    draft.notes, draft.unresolved = (list(dict.fromkeys(items)) for items in (draft.notes, draft.unresolved))
    draft.variables[VARIABLE] |= {"unresolved": draft.unresolved} if draft.unresolved else {}
    return draft


def _nodes_read(census: Census) -> dict[str, Reading]:
    hosts = {member.name: census.host_of(member) for member in census.members if member.role == "compute"}
    return {node: census.readings[host] for node, host in hosts.items() if host in census.readings}


def _add_cgroups(draft: Draft, census: Census) -> Conf:
    """It is the nodes that read cgroup.conf."""
    found = {
        node: Conf.of(own["lines"].get("cgroup.conf", []), "cgroup.conf") for node, own in _nodes_read(census).items()
    }
    first = next(iter(found), "")
    conf = found.get(first) or Conf.of(census.lead["lines"].get("cgroup.conf", []), "cgroup.conf")
    draft.unresolved += by_message(
        (node, f"its cgroup.conf would be replaced by that of {first}, which differs.")
        for node, own in found.items()
        if own != conf
    )
    if conf.keys:
        draft.variables["slurm_cgroup_config"] = variables.plain_keys(conf)
    return conf


def _add_gres(draft: Draft, census: Census) -> None:
    """Each node may have a gres.conf of its own. One that was not read is taken for like its twins."""
    own = {node: json.dumps(reading["lines"].get("gres.conf", [])) for node, reading in _nodes_read(census).items()}
    central = json.dumps(census.lead["lines"].get("gres.conf", []))
    offers = {node: keys.get("gres") for node, keys in census.conf.nodes.items()}
    of_twins = {offers[node]: text for node, text in own.items()}
    usual = next(iter(own.values())) if len(set(own.values())) == 1 and central == "[]" else central
    variants: dict[str, list[str]] = {}
    for node, offer in offers.items():
        variants.setdefault(own.get(node) or of_twins.get(offer, usual), []).append(node)
    try:
        if len(variants) > 1:
            lines = variables.joined_gres([(nodes, json.loads(text)) for text, nodes in variants.items()])
        else:
            lines = json.loads(next(iter(variants), central))
    except HostlistError as error:
        raise Refusal(f"gres.conf: {error}.") from None
    if lines:
        draft.variables["slurm_gres_config"] = variables.gres_entries(lines)
    draft.variables["slurm_gpus"] = False
    draft.comments["slurm_gpus"] = "No GPU is discovered: Slurm gets the ones that these variables state."


def _add_database(draft: Draft, readings: dict[str, Reading]) -> Conf:
    """site.yml takes the password from the slurmdbd.conf that it replaces."""
    host = draft.groups["slurm_database"][0]
    conf = Conf.of(readings[host]["lines"]["slurmdbd.conf"], "slurmdbd.conf")
    if not conf.keys.pop("storagepass", None):
        draft.unresolved.append(
            f"{host}: slurmdbd.conf has no StoragePass, and site.yml would give slurmdbd's MariaDB account a password."
        )
    draft.variables["slurmdbd_config"] = variables.plain_keys(conf)
    draft.comments["slurmdbd_config"] = "The password stays on the host, and site.yml keeps it."
    draft.variables["slurm_mariadb_config"] = dict.fromkeys(mariadb_options(0, {}))
    draft.comments["slurm_mariadb_config"] = "MariaDB keeps its own settings. Delete these to have it tuned for Slurm."
    return conf


def _add_accounts(draft: Draft, census: Census) -> None:
    accounts = census.live.get("accounts", {})
    if "error" in accounts:
        draft.notes.append(f"The accounts could not be read, and stay as they are: {accounts['error']}")
    elif sections := {name: items for name, items in accounts.items() if items}:
        draft.variables["slurm_accounting"] = sections
