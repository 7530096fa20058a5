"""A network with one host in it, on which every name resolves at once.

Slurm waits seconds for each name that does not resolve, and a hosts file is searched from the top for each node.
"""

import fcntl
import glob
import socket
import struct
import threading

from . import view

# Both are set aside for documentation. Without an address outside 127/8, getaddrinfo() refuses even numbers.
OWN_ADDRESS = "192.0.2.253"
UNROUTED_ADDRESS = "192.0.2.254"

_SIOCSIFFLAGS, _SIOCSIFADDR, _SIOCSIFNETMASK = 0x8914, 0x8916, 0x891C
_IFF_UP = 1
_HEADER_SIZE = 12
_TYPE_A = b"\x00\x01"


def start(hostname: str) -> None:
    """Only to be called in the fence, once the view is sealed."""
    socket.sethostname(hostname)
    server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    fcntl.ioctl(server, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    for request, address in ((_SIOCSIFADDR, OWN_ADDRESS), (_SIOCSIFNETMASK, "255.255.255.255")):
        fcntl.ioctl(server, request, struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(address)))
    server.bind(("127.0.0.1", 53))
    view.put("/etc/resolv.conf", b"nameserver 127.0.0.1\nsearch .\n")
    threading.Thread(target=_serve, args=(server, hostname), daemon=True).start()


def answer(query: bytes, hostname: str) -> bytes:
    """The reply to a DNS query: this host's name gets its address, and any other name one with no route."""
    name_end = query.find(b"\0", _HEADER_SIZE) + 1
    question = query[_HEADER_SIZE : name_end + 4]
    record = b""
    if question[-4:-2] == _TYPE_A:
        is_own = question[1 : 1 + question[0]].lower() == hostname.split(".")[0].lower().encode()
        address = socket.inet_aton(OWN_ADDRESS if is_own else UNROUTED_ADDRESS)
        record = struct.pack("!HHHIH4s", 0xC000 | _HEADER_SIZE, 1, 1, 0, 4, address)
    return query[:2] + struct.pack("!5H", 0x8580, 1, bool(record), 0, 0) + question + record


def is_listening() -> bool:
    """Whether anything in the fence accepts TCP connections."""
    return any(" 0A " in view.read(table) for table in glob.glob("/proc/net/tcp*"))


def _serve(server: socket.socket, hostname: str) -> None:
    while True:
        query, client = server.recvfrom(512)
        server.sendto(answer(query, hostname), client)
