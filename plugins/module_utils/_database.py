"""The accounting database, as slurmdbd.conf describes it."""

import contextlib
import tempfile
from typing import Dict, Iterator, List, Optional

from ._commands import HostError, Result, run
from ._grammar import Line, render, walk
from ._layout import SLURMDBD_CONF

DEFAULT_NAME = "slurm_acct_db"
# Debian 13 has only the first name, and EL 8 only the second.
_CLIENTS = 'exec "$(command -v mariadb || echo mysql)" "$@"'
_TLS_OPTIONS = {"ssl_ca": "ssl-ca", "ssl_capath": "ssl-capath", "ssl_cert": "ssl-cert", "ssl_key": "ssl-key"}


def password_line(password: str) -> bytes:
    """The content of the file that slurmdbd.conf includes."""
    return (render([("StoragePass", password)]) + "\n").encode()


def literal(text: str) -> str:
    """SQL for a string, in any sql_mode."""
    return f"CONVERT(X'{text.encode().hex()}' USING utf8mb4)"


def identifier(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class Database:
    def __init__(self, settings: Dict[str, str]) -> None:
        """The keys of `settings` are in lower case."""
        self.settings = settings
        self.name = settings.get("storageloc", DEFAULT_NAME)
        self.host = settings.get("storagehost", "localhost")
        self.user = settings.get("storageuser", "root")
        self.password = settings.get("storagepass")

    @classmethod
    def of(cls, config: str = SLURMDBD_CONF) -> "Database":
        lines = [line for line in walk(config, _read) if isinstance(line, Line)]
        return cls({key.lower(): value for line in lines for key, value in line.pairs})

    @contextlib.contextmanager
    def client_options(self) -> Iterator[List[str]]:
        """The first options of a MariaDB client that logs in as slurmdbd does. The password is not among them."""
        options: Dict[str, Optional[str]] = {"host": self.host, "user": self.user, "password": self.password}
        if self.host != "localhost":
            options["port"] = self.settings.get("storageport")
        for key, __, value in (item.partition("=") for item in self.settings.get("storageparameters", "").split(",")):
            if key.lower() in _TLS_OPTIONS:
                options[_TLS_OPTIONS[key.lower()]] = value
        with tempfile.NamedTemporaryFile("w", dir="/run", prefix="hpcops-slurm-", encoding="utf-8") as file:
            escaped = {key: value.replace("\\", "\\\\") for key, value in options.items() if value}
            file.write("[client]\n" + "".join(f'{key}="{value}"\n' for key, value in escaped.items()))
            file.flush()
            # No other option file, since a login in ~/.my.cnf would win.
            yield ["--defaults-file=" + file.name]

    def sql(self, statements: str) -> str:
        """Run statements in the accounting database, and return their rows with tabs between the fields."""
        with self.client_options() as options:
            result = _client([*options, "--database=" + self.name], statements)
        if result.rc != 0:
            raise HostError(f"the database {self.name} on {self.host}, as {self.user}: {result.output}")
        return result.stdout

    def check_login(self) -> None:
        """Also make the database, if the account may: some builds of slurmdbd die where they have to."""
        with self.client_options() as options:
            result = _client(options, "SELECT 1;")
            if result.rc == 0:
                _client(options, f"CREATE DATABASE IF NOT EXISTS {identifier(self.name)};")
        if result.rc != 0:
            raise HostError(
                f"{self.user} cannot log in to the database server {self.host}: {result.output}\n"
                "Check slurm_database_password, and the Storage keys of slurmdbd_config."
            )

    def provide(self) -> None:
        """Make the database and its account on this host's own server, unless they work already."""
        with contextlib.suppress(HostError):
            self.sql("SELECT 1;")
            return
        account = f"CONCAT(QUOTE({literal(self.user)}), '@localhost')"
        # In a grant, an underscore stands for any letter.
        granted = identifier(self.name.replace("_", "\\_"))
        steps = [
            f"CONCAT('CREATE USER IF NOT EXISTS ', {account})",
            f"CONCAT('ALTER USER ', {account}, ' IDENTIFIED BY ', QUOTE({literal(self.password or '')}))",
            f"CONCAT('GRANT ALL ON ', {literal(granted)}, '.* TO ', {account})",
        ]
        statements = ["SET sql_mode=''", f"CREATE DATABASE IF NOT EXISTS {identifier(self.name)}"]
        statements += [f"SET @step={step}; PREPARE step FROM @step; EXECUTE step" for step in steps]
        result = _client(["--user=root"], ";\n".join(statements) + ";")
        if result.rc != 0:
            # The client may quote the statement, and with it the password.
            errors = [line.partition(" near ")[0] for line in result.stderr.splitlines() if line.startswith("ERROR")]
            raise HostError(
                f"root cannot set up the account {self.user} in MariaDB: {' '.join(errors)}\n"
                "Let root log in through the socket or /root/.my.cnf, or supply a working slurm_database_password."
            )


def _client(options: List[str], statements: str) -> Result:
    fixed = ["--batch", "--skip-column-names", "--connect-timeout=20"]
    return run(["sh", "-c", _CLIENTS, "sh", *options, *fixed], timeout=600, stdin=statements)


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as source:
        return source.read()
