"""Read a file into a Document, and judge its syntax and the names of its keys."""

from typing import Callable, Dict, Optional, Sequence

from .._grammar import GrammarError, IncludeLoopError, MissingIncludeError, walk
from . import vocabulary
from .advice import OBSOLETE, replacement
from .model import ERROR, Document, Finding, Record, Setting, Written

_TAKE_DEFAULTS = ("NodeName", "PartitionName")


def read_document(kind: str, path: str, read: Callable[[str], str], release: str) -> Document:
    reader = _Reader(Document(kind, path, release))
    for item in walk(path, read):
        if isinstance(item, GrammarError):
            reader.add_error(item)
        else:
            reader.add_line([Setting(key, value, item.file, item.number) for key, value in item.pairs])
    return reader.finish()


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._report = document.findings.append
        self._defaults: Dict[str, Dict[str, Setting]] = {}
        self._plain: Dict[str, Written] = {}

    def finish(self) -> Document:
        self._document.written.extend(self._plain.values())
        return self._document

    def add_error(self, error: GrammarError) -> None:
        rule = {MissingIncludeError: "missing-include", IncludeLoopError: "include-loop"}.get(type(error), "syntax")
        finding = Finding(ERROR, rule, error.file, error.line, error.message, error.key)
        (self._document.unread if rule == "missing-include" else self._document.findings).append(finding)

    def add_line(self, settings: Sequence[Setting]) -> None:
        head = self._known(settings[0], "")
        if head and head.type == "line":
            self._add_record(head, settings[1:])
        elif head:
            self._add_plain(head)
            if len(settings) > 1:
                # The rest is not named: it may be the second half of a password.
                message = f"more follows {head.setting.key} on its line; give each setting a line of its own"
                self._report(head.setting.error("syntax", message))

    def _add_plain(self, written: Written) -> None:
        setting = written.setting
        since, mend = OBSOLETE.get(setting.key, ("", ""))
        if written.type == "defunct":
            self._report(
                setting.warning("obsolete-key", f"Slurm {self._document.release} ignores {setting.key}; remove it")
            )
            return
        if since and since <= self._document.release:
            self._report(setting.warning("obsolete-key", f"{setting.key} is obsolete; {mend}"))
        if written.type == "array":
            self._document.written.append(written)
        else:
            self._replace(self._plain, written)
        self._document.settings[setting.key] = setting

    def _add_record(self, head: Written, settings: Sequence[Setting]) -> None:
        line_kind = head.setting.key
        own: Dict[str, Written] = {}
        for setting in settings:
            written = self._known(setting, line_kind)
            if written:
                self._replace(own, written)
        self._document.written.extend([head, *own.values()])
        for written in [head, *own.values()]:
            self._check_swallowed(written.setting, line_kind)
        options = dict(self._defaults.get(line_kind, {}), **{key: written.setting for key, written in own.items()})
        takes_defaults = self._document.kind == "slurm.conf" and line_kind in _TAKE_DEFAULTS
        if not takes_defaults or head.setting.value.upper() != "DEFAULT":
            self._document.records.append(Record(head.setting, options))
            return
        for key in ("NodeHostname", "NodeAddr", "BcastAddr"):
            if key in options:
                self._report(
                    options.pop(key).error("bad-value", f"{key} cannot be a default; put it on each node's line")
                )
        self._defaults[line_kind] = options

    def _replace(self, seen: Dict[str, Written], written: Written) -> None:
        """Slurm uses the last value, though it still refuses an earlier one that is not of the key's type."""
        setting = written.setting
        earlier = seen.get(setting.key)
        if earlier:
            self._report(
                setting.warning("repeated-key", f"{setting.key} is set again, and only this value counts; keep one")
            )
            self._document.replaced.append(earlier)
        seen[setting.key] = written

    def _check_swallowed(self, setting: Setting, line_kind: str) -> None:
        name, equals, _ = setting.value.partition("=")
        if equals and setting.key != "Reason" and vocabulary.keys(self._document.kind, line_kind).latest(name):
            message = f"{setting.key} is empty, so Slurm takes {setting.value} as its value; fill it in or remove it"
            self._report(setting.error("empty-value", message))

    def _known(self, setting: Setting, line_kind: str) -> Optional[Written]:
        word = vocabulary.keys(self._document.kind, line_kind).get(setting.key, self._document.release)
        if word is None:
            self._report(_explain_key(setting, self._document.kind, line_kind, self._document.release))
            return None
        return Written(Setting(word.name, setting.value, setting.file, setting.line), line_kind, word.type)


def _explain_key(setting: Setting, kind: str, line_kind: str, release: str) -> Finding:
    key, words = setting.key, vocabulary.keys(kind, line_kind)
    word = words.latest(key)
    if word:
        removed = words.removed_in(key, release)
        if removed:
            message = f"{key} was removed in Slurm {removed}, and {release} refuses it; {replacement(word.name)}"
            return setting.error("removed-key", message)
        message = f"{key} needs Slurm {words.added_in(key, release)}, and {release} refuses it; remove it or upgrade"
        return setting.error("newer-key", message)
    for other in sorted(vocabulary.FILE_KINDS, key=lambda other: other != kind):
        for other_line in vocabulary.line_kinds(other):
            if vocabulary.keys(other, other_line).get(key, release):
                place = f"on a {other_line} line" if other_line else "on a line of its own"
                if other == kind:
                    return setting.error("wrong-line", f"{key} does not belong here; put it {place}")
                place = f"{place} in {other}" if other_line else f"in {other}"
                return setting.error("wrong-file", f"{key} does not belong in {kind}; put it {place}")
    where = f"a {line_kind} line" if line_kind else kind
    mend = vocabulary.suggestion(key, words.names(release), f"see `man {kind}` for the keys")
    return setting.error("unknown-key", f"Slurm {release} has no key {key} for {where}; {mend}")
