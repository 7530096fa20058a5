"""Throw-away clusters in Docker, for the demo, the tests and the benchmark."""
