"""Take nodes out of the cluster for good, and keep them out."""
