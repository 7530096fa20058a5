"""Compare the GPUs that nodes have with those that the cluster remembers."""

from collections import Counter
from dataclasses import dataclass, field

from ...module_utils import _usage
from ...module_utils._hostlist import fold
from ...module_utils._layout import CONFIG_FOLDER
from ...module_utils._slurm import fault
from .._discovery import Record, Survey
from .._refusal import Verdict, allow_option, by_message
from .._settings import Settings
from .._surveys import Surveys
from .lines import gres_lines
from .record import Gpus
from .statements import Statement, Statements

_GRES_CONF = CONFIG_FOLDER + "/gres.conf"


@dataclass
class Review:
    # By node: what the record is to hold.
    nodes: dict[str, Gpus] = field(default_factory=dict)
    # By host: what is gone. Such a node's slurmd would not come back in order.
    lacking: dict[str, str] = field(default_factory=dict)


def review_gpus(settings: Settings, surveys: Surveys, known: Record, verdict: Verdict) -> Review:
    """A node in service keeps what it has, since gaining GPUs takes them from the jobs that do not ask for any."""
    review, statements = Review(), Statements(settings)
    altered, notes = [], []
    for host in settings.having("compute"):
        name, stated, survey = host.node_name, statements.of(host), surveys.of.get(host.name)
        kept = known.gpus.get(name, Gpus())
        if survey and not stated.is_off:
            found = survey.get("gpus") or {}
            now, is_stated = Gpus.of(found), bool(stated.wanted or stated.lists_devices)
            notes += [(name, note) for note in _notes(found, now, kept, stated, settings)]
            is_first_sight = not kept.devices and (is_stated or _is_new(name, known, surveys))
            is_read = not found.get("unreadable")
            if is_read and (is_first_sight or settings.consent.covers("hardware:" + name)):
                kept = now
            elif is_read:
                lost, gained = _lost(kept, now, stated), _listed(now.counts - kept.counts)
                review.lacking |= {host.name: lost} if lost else {}
                words = [lost, gained and f"has GPUs that Slurm does not know ({gained})"]
                altered += [(name, ", and ".join(filter(None, words)) + ".")] if any(words) else []
            elif kept.detector:
                review.lacking[host.name] = "has a GPU driver that does not answer"
        if kept.devices:
            review.nodes[name] = kept
    verdict.warnings += by_message(notes)
    if altered:
        consent = allow_option("hardware:" + name for name, __ in altered)
        verdict.warnings += [*by_message(altered), f"Slurm keeps the GPUs that it knew. To take the change: {consent}"]
    _check_ownership(settings, surveys, review, verdict)
    return review


def check_busy_nodes(settings: Settings, surveys: Surveys, lacking: dict[str, str], verdict: Verdict) -> None:
    """For a change that makes each slurmd read its GPUs again."""
    for host, lost in lacking.items():
        name = settings.hosts[host].node_name
        usage = _usage_of(name, surveys)
        if usage and usage.cores_allocated and not fault(surveys.live_nodes[name]):
            verdict.harm(
                ["hardware:" + name],
                f"{name}: it {lost} and runs jobs, and its slurmd would not come back in order from this change. "
                "Drain it and wait for them, or take the GPUs as they are now.",
            )


def _usage_of(name: str, surveys: Surveys) -> _usage.Node | None:
    usage = surveys.live_nodes.get(name, {}).get("usage")
    return _usage.Node(*usage) if usage else None


def _is_new(name: str, known: Record, surveys: Surveys) -> bool:
    """Whether no job can be relying on the node's having no GPUs."""
    usage = _usage_of(name, surveys)
    return name not in known.nodes and not (usage and not usage.gpus and surveys.live_nodes[name]["started"])


def _lost(old: Gpus, now: Gpus, stated: Statement) -> str:
    if missing := _listed(old.counts - now.counts):
        return f"has lost GPUs ({missing})"
    if stated.has_own_lines:
        return ""
    if old.detector and stated.may_detect:
        # slurmd -C names only the better of NVIDIA's two plugins.
        works = now.detector == old.detector or (old.detector, now.detector) == ("nvidia", "nvml")
        return "" if works or now.counts != old.counts else f"no longer finds its GPUs with AutoDetect={old.detector}"
    moved = [device.files.rpartition(",")[2] for device in set(old.devices) - set(now.devices)]
    return f"no longer has its GPUs at {fold(moved)}" if moved else ""


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))


def _notes(found: Survey, now: Gpus, kept: Gpus, stated: Statement, settings: Settings) -> list[str]:
    notes = []
    if found.get("unreadable"):
        notes.append(f"its GPUs could not be read, so they stay as they were known: {found['unreadable']}.")
    if found.get("unusable"):
        notes.append(
            f"has GPUs that cannot be used ({', '.join(found['unusable'])}). Install the driver, or set the node's "
            "Gres to null."
        )
    detects = stated.has_own_lines or ((kept if kept.devices else now).detector and stated.may_detect)
    if not settings.cgroups and not detects and any("," in device.files for device in now.devices):
        notes.append("without AutoDetect=nvml, only slurm_cgroups leads a job to its own MIG instance.")
    return notes


def _has_foreign_conf(survey: Survey) -> bool:
    return bool((survey.get("gpus") or {}).get("has_conf")) and _GRES_CONF not in survey["manifest"]["files"]


def _check_ownership(settings: Settings, surveys: Surveys, review: Review, verdict: Verdict) -> None:
    """A site may keep each node's gres.conf itself. Ours is one file, which every host gets."""
    hosts = [host for host, survey in surveys.of.items() if _has_foreign_conf(survey)]
    is_taken_over = settings.consent.covers("replace_config:" + surveys.controller_name)
    if hosts and not settings.gres and not is_taken_over and gres_lines(settings, review.nodes):
        verdict.harm(
            ["replace_config:" + host for host in hosts],
            f"{_GRES_CONF} on {fold(hosts)} was not written by this collection, and the GPUs that were found would "
            "replace it. Carry it over into slurm_gres_config, or set slurm_gpus: false.",
        )
