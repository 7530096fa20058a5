"""python -m lab image | up NAME INVENTORY | down NAME | demo"""

import argparse
from pathlib import Path

from .demo import demo
from .hosts import Lab, hostnames_in
from .images import chosen_base, ensure_image
from .playbooks import EXAMPLE


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lab", epilog="LAB_IMAGE names the hosts' base image.")
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("image", help="build the hosts' image")
    up = verbs.add_parser("up", help="start a bare host for each one in an inventory")
    up.add_argument("name")
    up.add_argument("inventory", type=Path)
    verbs.add_parser("down", help="remove a lab").add_argument("name")
    verbs.add_parser("demo", help="deploy the example and run jobs").set_defaults(name="demo", inventory=EXAMPLE)
    arguments = parser.parse_args()

    if arguments.verb == "image":
        ensure_image(chosen_base())
    elif arguments.verb == "down":
        Lab(arguments.name).destroy()
    else:
        Lab(arguments.name).up(hostnames_in(arguments.inventory))
    if arguments.verb == "demo":
        demo(Lab(arguments.name))


main()
