"""Stream the accounting database out and in."""

import contextlib
import gzip
import subprocess
import tempfile
from typing import IO, Any, Iterator, List, cast

from .._commands import HostError
from .._database import Database, identifier
from . import bundles

# Debian 13 has only the first names, and EL 8 only the second.
_DUMPER = 'exec "$(command -v mariadb-dump || echo mysqldump)" "$@"'
_CLIENT = 'exec "$(command -v mariadb || echo mysql)" "$@"'
_LARGEST_ROW = "--max-allowed-packet=1G"
# One stops older clients, and the other names an account that a new server may lack.
_UNPORTABLE = (b"/*M!999999", b"/*!999999", b"/*!50013 DEFINER=")


def save(database: Database, sink: Any) -> None:
    """One transaction, so slurmdbd goes on working. It makes its stored procedures anew at each start."""
    options = ["--single-transaction", "--quick", "--no-tablespaces", "--hex-blob", _LARGEST_ROW, "--", database.name]
    with bundles.compressing(sink) as stream, _piped(database, _DUMPER, options, reads=True) as pipe:
        for line in pipe:
            if not line.startswith(_UNPORTABLE):
                stream.write(line)


def load(database: Database, path: str) -> None:
    """In binary mode the client takes only SQL from the dump, and no command of its own such as `system`."""
    name = identifier(database.name)
    with gzip.open(path, "rb") as source, _piped(database, _CLIENT, ["--binary-mode", _LARGEST_ROW], False) as pipe:
        pipe.write(f"DROP DATABASE IF EXISTS {name}; CREATE DATABASE {name}; USE {name};\n".encode())
        pipe.writelines(source)


def is_empty(database: Database) -> bool:
    try:
        return not database.sql("SHOW TABLES;").strip()
    except HostError as error:
        if "Unknown database" in str(error):
            return True
        raise


@contextlib.contextmanager
def _piped(database: Database, program: str, options: List[str], reads: bool) -> Iterator[IO[bytes]]:
    with database.client_options() as login, tempfile.TemporaryFile() as errors:
        stdin, stdout = (subprocess.DEVNULL, subprocess.PIPE) if reads else (subprocess.PIPE, subprocess.DEVNULL)
        process = subprocess.Popen(
            ["sh", "-c", program, "sh", *login, *options], stdin=stdin, stdout=stdout, stderr=errors
        )
        pipe = cast(IO[bytes], process.stdout or process.stdin)
        # A client that has stopped reading says why below.
        with contextlib.suppress(BrokenPipeError), pipe:
            yield pipe
        if process.wait() != 0:
            errors.seek(0)
            last = errors.read().decode(errors="replace").strip().splitlines()[-1:]
            raise HostError(f"the database {database.name} on {database.host}: {''.join(last)[:500]}")
