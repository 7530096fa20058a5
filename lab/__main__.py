"""python -m lab up NAME INVENTORY | down NAME"""

import argparse
import os
from pathlib import Path

from .hosts import Lab, hostnames_in
from .images import DEFAULT_BASE, ensure_image, has_own_packages


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lab")
    parser.add_argument(
        "--base", default=os.environ.get("LAB_IMAGE") or DEFAULT_BASE, help="a Debian suite or an image"
    )
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("image", help="build the hosts' image")
    up = verbs.add_parser("up", help="start a bare host for each one in an inventory")
    up.add_argument("name")
    up.add_argument("inventory", type=Path)
    verbs.add_parser("down", help="remove a lab").add_argument("name")
    arguments = parser.parse_args()

    if arguments.verb == "down":
        Lab(arguments.name).destroy()
        return
    image = ensure_image(arguments.base)
    if arguments.verb == "up":
        lab = Lab(arguments.name)
        lab.create(internal=has_own_packages(arguments.base))
        lab.start(hostnames_in(arguments.inventory), image)


main()
