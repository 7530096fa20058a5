"""Read a cluster that someone else set up. Nothing here changes a host, or lets a secret leave it."""
