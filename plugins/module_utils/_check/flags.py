"""Judge values that are lists of words, such as SchedulerParameters."""

import re
from typing import Iterator

from . import vocabulary
from .advice import replacement
from .model import ERROR, WARNING, Document, Finding, Setting

# One unknown word in these stops the daemon, or, for AutoDetect, hides the GPUs. Elsewhere Slurm skips it in silence.
_STRICT = frozenset(
    {
        "AccountingStorageEnforce",
        "AutoDetect",
        "DebugFlags",
        "EnforcePartLimits",
        "PreemptMode",
        "PriorityUsageResetPeriod",
        "PrologFlags",
        "SelectTypeParameters",
        "TaskPluginParam",
    }
)
_ONE_WORD = ("EnforcePartLimits", "PriorityUsageResetPeriod")
_ON_LINES = ("AutoDetect", "Flags", "PreemptMode")
# A flag that is under the wrong key is usually under one of these.
_LONG_LISTS = (
    "SchedulerParameters",
    "SlurmctldParameters",
    "SlurmdParameters",
    "LaunchParameters",
    "CommunicationParameters",
    "DependencyParameters",
    "PreemptParameters",
)


def check_flags(document: Document) -> Iterator[Finding]:
    # These have a key Flags too, with words that the tables lack.
    if document.kind in ("burst_buffer.conf", "helpers.conf"):
        return
    for setting, line_kind, __ in document.written:
        if (not line_kind or setting.key in _ON_LINES) and vocabulary.has_flags(setting.key, document.release):
            for item in [setting.value] if setting.key in _ONE_WORD else setting.items:
                yield from _check_flag(setting, item, document.release)


def _check_flag(setting: Setting, item: str, release: str) -> Iterator[Finding]:
    strict = setting.key in _STRICT
    name, equals, value = item.partition("=")
    word = vocabulary.flags(setting.key).get(name if strict else name.strip(), release)
    if word is None:
        yield _explain(setting, name, release)
    elif word.type and not value:
        message = f"{name} in {setting.key} needs a value; write {word.name}=VALUE"
        yield setting.finding(ERROR if strict else WARNING, "bad-value", message)
    elif word.type == "=#" and not re.fullmatch(r"-?[0-9]+", value):
        yield setting.warning("bad-value", f"{item} in {setting.key} will not work as meant; give a whole number")
    elif strict and equals and not word.type:
        yield setting.error("bad-value", f"{item} in {setting.key} takes no value; write {word.name} alone")
    elif name.lower() == "autobind" and value.lower() not in ("none", "threads", "cores", "sockets"):
        yield setting.error("bad-value", f"{item} in {setting.key} is not valid; give none, threads, cores or sockets")


def _explain(setting: Setting, name: str, release: str) -> Finding:
    severity, effect = (ERROR, "cannot use") if setting.key in _STRICT else (WARNING, "ignores")
    words = vocabulary.flags(setting.key)
    start = f"Slurm {release} {effect} {name!r} in {setting.key}"
    word = words.latest(name)
    if word:
        removed = words.removed_in(name, release)
        if removed:
            return setting.finding(severity, "removed-flag", f"{start}, gone since {removed}; {replacement(word.name)}")
        message = f"{start}, which needs {words.added_in(name, release)}; remove it or upgrade"
        return setting.finding(severity, "newer-flag", message)
    owner = next((key for key in _LONG_LISTS if vocabulary.flags(key).get(name, release)), None)
    choices = tuple(choice for choice in words.names(release) if not choice.isdigit())
    mend = f"move it to {owner}" if owner else vocabulary.suggestion(name, choices, "see the man page for the flags")
    return setting.finding(severity, "unknown-flag", f"{start}; {mend}")
