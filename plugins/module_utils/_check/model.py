"""Settings as Slurm understands them, and findings about them."""

from typing import Dict, List, NamedTuple, Optional

ERROR = "error"
WARNING = "warning"
# These rules mean only that the tables lack a name, so an installed Slurm that takes the name overrules them.
UNKNOWN_TO_TABLES = frozenset({"unknown-key", "unknown-plugin", "unknown-flag"})


class Finding(NamedTuple):
    severity: str
    rule: str
    file: str
    line: int  # 0: the file as a whole
    message: str
    key: str


class Setting(NamedTuple):
    key: str  # in Slurm's own spelling
    value: str
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.key}={self.value if len(self.value) <= 100 else self.value[:97] + '...'}"

    @property
    def items(self) -> List[str]:
        return [item for item in self.value.split(",") if item]

    def finding(self, severity: str, rule: str, message: str) -> Finding:
        return Finding(severity, rule, self.file, self.line, message, self.key)

    def error(self, rule: str, message: str) -> Finding:
        return self.finding(ERROR, rule, message)

    def warning(self, rule: str, message: str) -> Finding:
        return self.finding(WARNING, rule, message)


class Record(NamedTuple):
    """A line of several keys, such as a NodeName line, with what the DEFAULT lines above it add."""

    head: Setting
    options: Dict[str, Setting]

    def value(self, key: str, default: str = "") -> str:
        return self.options[key].value if key in self.options else default


class Written(NamedTuple):
    """A setting with a known key, where it was written."""

    setting: Setting
    line_kind: str
    type: str


class Document:
    """One file with its includes."""

    def __init__(self, kind: str, path: str, release: str) -> None:
        self.kind = kind
        self.path = path
        self.release = release
        self.settings: Dict[str, Setting] = {}  # the last value of each plain key
        self.records: List[Record] = []
        self.written: List[Written] = []  # all that is in force
        self.only_parsed: List[Written] = []  # DEFAULT lines, and values that a later one overrides
        self.findings: List[Finding] = []  # of syntax and key names
        self.unread: List[Finding] = []  # includes that could not be read, and might define anything

    def value(self, key: str, default: str = "") -> str:
        return self.settings[key].value if key in self.settings else default

    def words(self, key: str) -> List[str]:
        return [word for word in self.value(key).lower().split(",") if word]

    def lines(self, line_kind: str) -> List[Record]:
        return [record for record in self.records if record.head.key == line_kind]

    def whole_file(self, key: str) -> Setting:
        """The place for a finding about a key, which the file may lack."""
        return self.settings.get(key) or Setting(key, "", self.path, 0)


def first(options: Dict[str, Setting], *keys: str) -> Optional[Setting]:
    return next((options[key] for key in keys if key in options), None)
