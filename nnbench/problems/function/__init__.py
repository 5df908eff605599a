"""Benchmark functions. `entries` reads them from a config and builds them; each suite has a file."""
