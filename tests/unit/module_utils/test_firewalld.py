import random

from plugins.module_utils._firewalld import parse_zones, ports_in, ranges_of, zone_for

LISTING = """\
internal (active)
  target: default
  interfaces: ib0 eno2
  sources:\x20
  ports: 6817/tcp 123/udp 61000-65000/tcp
  rich rules:\x20
\trule family="ipv4" source address="10.1.0.0/16" accept
\trule family="ipv4" source address="10.2.0.0/16" port port="22" protocol="tcp" accept

public (default, active)
  target: default
  interfaces: eno1
  sources:\x20
  ports:\x20

trusted (active)
  target: ACCEPT
  interfaces:\x20
  sources: 02:00:00:00:00:01 10.9.0.0/24 fd00::/64
"""


def test_zones_are_read():
    zones = parse_zones(LISTING)
    assert list(zones) == ["internal", "public", "trusted"]
    assert (zones["internal"]["accepted"], zones["public"]["ports"]) == ("10.1.0.0/16", "")
    assert zones["trusted"]["target"] == "ACCEPT"


def test_source_comes_before_interface_and_that_before_the_default():
    zones = parse_zones(LISTING)
    assert zone_for("10.9.0.5", "ib0", zones, "public") == zone_for("fd00::5", "ib0", zones, "public") == "trusted"
    assert zone_for("10.8.0.5", "ib0", zones, "public") == "internal"
    assert zone_for("10.8.0.5", "ib", zones, "public") == "public"


def test_ranges_hold_the_same_ports_and_never_touch():
    chance = random.Random(1)
    for _ in range(200):
        ports = set(chance.sample(range(1, 40), chance.randint(0, 30)))
        ranges = ranges_of(ports)
        assert ports_in(ranges) == ports
        assert len(ranges) == sum(port - 1 not in ports for port in ports)
