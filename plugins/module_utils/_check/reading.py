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
        self._defaults: Dict[str, Dict[str, Written]] = {}
        self._plain: Dict[str, Written] = {}

    def finish(self) -> Document:
        self._document.written = list(dict.fromkeys([*self._document.written, *self._plain.values()]))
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
        options = {**self._defaults.get(line_kind, {}), **own}
        if (
            self._document.kind == "slurm.conf"
            and line_kind in _TAKE_DEFAULTS
            and head.setting.value.upper() == "DEFAULT"
        ):
            self._set_defaults(line_kind, options)
        else:
            self._document.written.extend([head, *options.values()])
            self._document.records.append(Record(head.setting, {key: found.setting for key, found in options.items()}))

    def _set_defaults(self, line_kind: str, options: Dict[str, Written]) -> None:
        for key in ("NodeHostname", "NodeAddr", "BcastAddr"):
            if key in options:
                message = f"{key} cannot be a default; put it on each node's line"
                self._report(options.pop(key).setting.error("bad-value", message))
        self._document.only_parsed.extend(options.values())
        self._defaults[line_kind] = options

    def _replace(self, seen: Dict[str, Written], written: Written) -> None:
        """Slurm uses the last value, though it still refuses an earlier one that is not of the key's type."""
        setting = written.setting
        earlier = seen.get(setting.key)
        if earlier:
            self._report(
                setting.warning("repeated-key", f"{setting.key} is set again, and only this value counts; keep one")
            )
            self._document.only_parsed.append(earlier)
        seen[setting.key] = written

    def _swallowed_key(self, setting: Setting, line_kind: str) -> str:
        """The key that became this setting's value, as in "Features= Weight=5"."""
        name, equals, __ = setting.value.partition("=")
        free_text = setting.key.endswith(("Reason", "Pass", "Parameters"))
        words = vocabulary.keys(self._document.kind, line_kind)
        return name if equals and not free_text and words.latest(name) else ""

    def _known(self, setting: Setting, line_kind: str) -> Optional[Written]:
        word = vocabulary.keys(self._document.kind, line_kind).get(setting.key, self._document.release)
        if word is None:
            self._report(_explain_key(setting, self._document.kind, line_kind, self._document.release))
            return None
        setting = Setting(word.name, setting.value, setting.file, setting.line)
        if "\u00a0" in setting.value:
            message = f"the value of {word.name} holds a no-break space, which Slurm takes as a letter; retype it"
            self._report(setting.warning("bad-value", message))
        swallowed = self._swallowed_key(setting, word.name if word.type == "line" else line_kind)
        if swallowed:
            message = f"{word.name} is empty, so Slurm takes {swallowed}=... as its value; fill it in or remove it"
            self._report(setting.error("empty-value", message))
            return None
        return Written(setting, line_kind, word.type)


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
