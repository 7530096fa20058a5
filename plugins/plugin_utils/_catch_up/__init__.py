"""How site.yml upgrades the nodes that an upgrade left behind."""
