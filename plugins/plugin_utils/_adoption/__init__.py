"""Turn a cluster that someone else set up into an inventory and variables."""
