"""What the hosts and the running controller show that variables cannot say."""

from ...module_utils._check.values import seconds
from ...module_utils._hostlist import HostlistError, expand, fold
from ...module_utils._layout import CONFIG_FOLDER, SLURM_CONF
from .._refusal import by_message
from .conf import Keys, Vaulted
from .draft import Draft, Reading
from .hosts import Census


def review(draft: Draft, census: Census, readings: dict[str, Reading]) -> None:
    """`readings` are those of the hosts in the new inventory."""
    draft.unresolved += by_message(
        (host, words) for host, reading in readings.items() for words in _obstacles(reading, census.lead)
    )
    draft.unresolved += [
        f"{pair.key} is a secret, which was not copied. Define {pair.value.strip('{ }')} in a vaulted file."
        for pair in census.conf.keys.values()
        if isinstance(pair.value, Vaulted)
    ]
    _review_unread(draft, census, readings)
    _review_live(draft, census, readings)
    draft.notes += by_message(
        (host, f"{path} rotates Slurm's logs, and so will site.yml's own file. Remove it after the first run.")
        for host, reading in readings.items()
        for path in reading["rotations"]
    )
    draft.notes += by_message(
        (host, "slurmrestd stays yours. In slurm_rest it would get this collection's unit, account and JWT settings.")
        for host, reading in census.readings.items()
        if "slurmrestd" in reading["running"]
    )
    main = [f"{CONFIG_FOLDER}/{name}.conf" for name in ("slurm", "cgroup", "gres", "topology")]
    if included := [path for path in census.lead["digests"] if path not in main and path != census.lead["path"]]:
        draft.notes.append(f"The variables hold what {', '.join(included)} said. After site.yml, nothing reads there.")


def _obstacles(reading: Reading, lead: Reading) -> list[str]:
    words = [f"Slurm could not read this, so it was left out: {error}." for error in reading["errors"]]
    if not reading["package"]:
        words.append("Slurm is not from packages that site.yml knows, so it would install a second one.")
    if reading["path"] not in (SLURM_CONF, None) and not reading["served"]:
        words.append(f"its config is {reading['path']}, but site.yml writes {SLURM_CONF}.")
    if reading["path"] and reading["lines"]["slurm.conf"] != lead["lines"]["slurm.conf"]:
        words.append("its slurm.conf says other things than the controller's, and would be replaced by that.")
    words += [f"{name} runs outside its systemd unit, which site.yml would start too." for name in reading["unmanaged"]]
    return words


def _review_unread(draft: Draft, census: Census, readings: dict[str, Reading]) -> None:
    mend = "Put them in the inventory that you give adopt."
    if controllers := set(draft.groups["slurm_controller"]) - set(readings):
        draft.unresolved.append(f"{fold(controllers)}: controllers in slurm.conf that could not be read. {mend}")
    nodes = set(draft.groups.get("slurm_compute", []))
    if unread := nodes - set(readings):
        (draft.unresolved if unread == nodes else draft.notes).append(
            f"{fold(unread)}: not read, so a gres.conf or plugstack.conf of their own would be lost. {mend}"
        )


def _review_live(draft: Draft, census: Census, readings: dict[str, Reading]) -> None:
    live, conf = census.live, census.conf
    if not live["config"]:
        draft.notes.append("slurmctld does not answer, so only its files were read.")
        return
    if not live["config"].get("hash_val", "Match").startswith("Match"):
        draft.unresolved.append(
            f"slurmctld is not running on {census.lead['path']} as it is now, so site.yml would put edits in force."
        )
    stated = conf.partition_keys()
    for name, now in live["partitions"].items():
        if name not in stated:
            draft.unresolved.append(f"The partition {name} was made with scontrol. Add it to slurm_partitions.")
        elif changed := _changed_live(stated[name], now, set(conf.nodes)):
            draft.unresolved.append(f"The partition {name} now has {' '.join(changed)}, which slurm.conf does not say.")
    if dynamic := set(live["nodes"]) - set(conf.nodes):
        draft.notes.append(f"{fold(dynamic)}: dynamic nodes, which no file defines and site.yml leaves alone.")
    known = {*conf.nodes, *(reading["hostname"] for reading in readings.values())}
    if others := [name for name in live["submitters"] if name.split(".")[0] not in known]:
        draft.notes.append(
            f"Jobs came from {', '.join(others[:10])}. slurm.conf names no login hosts, so add yours to slurm_login."
        )


def _changed_live(stated: Keys, now: dict[str, str], nodes: set[str]) -> list[str]:
    """Slurm rounds these times up to minutes."""
    changed = []
    for key, name, default in (("maxtime", "MaxTime", "UNLIMITED"), ("defaulttime", "DefaultTime", "NONE")):
        before, after = seconds(stated[key].value if key in stated else default), seconds(now[key])
        is_ignored = after is None and key == "defaulttime"
        if not is_ignored and before != after and (before is None or after is None or abs(before - after) >= 60):
            changed.append(f"{name}={now[key]}")
    try:
        listed = set(expand(stated["nodes"].value if "nodes" in stated else ""))
        # Otherwise it names ALL or a set.
        if listed <= nodes and listed != set(expand(now["nodes"])) - {"(null)"}:
            changed.append("Nodes=" + now["nodes"])
    except HostlistError:
        pass
    return changed
