"""Reasons to stop before anything is changed."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..module_utils._hostlist import HostlistError, expand, fold
from ..module_utils._words import abridged


class Refusal(Exception):
    """The message is written for the administrator."""


class BadInput(Exception):
    """One variable is wrong; the message names it, its value and the mend."""


@dataclass(frozen=True)
class Consent:
    """The harms that `slurm_allow` accepts, each as KIND:SUBJECT."""

    given: frozenset[str] = frozenset()

    @classmethod
    def of(cls, items: Iterable[str]) -> "Consent":
        given = set()
        for item in items:
            kind, __, subjects = item.partition(":")
            given.add(item)
            try:
                given.update(f"{kind}:{subject}" for subject in expand(subjects))
            except HostlistError as error:
                raise BadInput(f"slurm_allow: {item!r}: {error}") from error
        return cls(frozenset(given))

    def covers(self, harm: str) -> bool:
        return harm in self.given


@dataclass
class Verdict:
    """Collects all that is wrong, so that one run reports it all."""

    consent: Consent = Consent()
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    wanted_consent: list[str] = field(default_factory=list)

    def harm(self, harms: Iterable[str], message: str) -> None:
        """An error, unless the administrator has accepted each of these very harms."""
        lacking = [harm for harm in harms if not self.consent.covers(harm)]
        if lacking:
            self.errors.append(message)
            self.wanted_consent += lacking

    def raise_if_refused(self) -> None:
        errors = list(dict.fromkeys(self.errors))
        if not errors:
            return
        lines = abridged(errors)
        if self.wanted_consent:
            lines.append(f"To accept the harm: {allow_option(self.wanted_consent)}")
        raise Refusal("\n".join(lines))


def allow_option(harms: Iterable[str]) -> str:
    """The command-line option that accepts these harms, with those of many nodes folded."""
    subjects: dict[str, list[str]] = {}
    for harm in dict.fromkeys(harms):
        kind, __, subject = harm.partition(":")
        subjects.setdefault(kind, []).append(subject)
    items = []
    for kind, names in subjects.items():
        foldable = all(re.fullmatch(r"[^=\[\],\s]+", name) for name in names)
        items += [f"{kind}:{name}" for name in ([fold(names)] if foldable else names)]
    return f"-e '{json.dumps({'slurm_allow': items})}'"


def by_message(messages: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each message, headed by the folded names of all the hosts that it is about."""
    hosts: dict[str, list[str]] = {}
    for host, message in messages:
        hosts.setdefault(message, []).append(host)
    return [f"{fold(names)}: {message}" for message, names in hosts.items()]
