#!/bin/sh
# The last line that it prints becomes the reason of the drain.
if [ -e /run/hardware-fault ]; then
    cat /run/hardware-fault
    exit 1
fi
