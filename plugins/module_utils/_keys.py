"""What rendering needs to know about Slurm's keys."""

from ._check import values, vocabulary

# Prolog, Epilog and their Slurmctld forms repeat only from 24.05; before that the last line counts.
REPEATED = frozenset(
    {
        "downnodes",
        "epilog",
        "epilogslurmctld",
        "frontendname",
        "include",
        "nodename",
        "nodeset",
        "partitionname",
        "poweraction",
        "prolog",
        "prologslurmctld",
        "slurmctldhost",
    }
)


def canonical(file_kind: str, key: str, line_kind: str = "") -> str:
    """Slurm's own spelling of a key typed in any letter case. An unknown key comes back unchanged."""
    if key.lower() == "include":
        return "Include"
    is_head = key.lower() == line_kind.lower()
    word = vocabulary.keys(file_kind, "" if is_head else line_kind).latest(key)
    return word.name if word else key


def takes_time(key: str, line_kind: str = "") -> bool:
    """Whether a key of slurm.conf takes minutes or days-hours:minutes:seconds, rather than a plain number."""
    return values.takes_time(canonical("slurm.conf", key, line_kind), canonical("slurm.conf", line_kind))
