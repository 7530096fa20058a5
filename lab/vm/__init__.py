"""A lab host with a kernel of its own, for what containers cannot show."""
