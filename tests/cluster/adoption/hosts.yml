# Only the lab reads this. The tests give adopt the controller alone.
all:
  hosts:
    ctl:
    n[01:03]:
