"""The next job ID, which stands in the header of job_state. That header is the same from 22.05 to 26.05."""

import struct

from .._commands import HostError

_START = b"\0\0\0\x11PROTOCOL_VERSION\0"
# The protocol's version, the time of the save, and the next job ID.
_HEADER = struct.Struct(f"!{len(_START)}sHqI")
HEADER_BYTES = _HEADER.size


def next_id(header: bytes) -> int:
    if len(header) < HEADER_BYTES or not header.startswith(_START):
        raise HostError("job_state does not begin as slurmctld writes it")
    return int(_HEADER.unpack_from(header)[-1])


def advanced(header: bytes, number: int) -> bytes:
    """The same header, with a next ID of `number` at least."""
    return _HEADER.pack(*_HEADER.unpack_from(header)[:-1], max(next_id(header), number))
