"""Resolves a config, with its entries, overrides and sweeps, into frozen specifications of experiments.

Start at `schema.py` for the keys, and at `spec.py` for the result. `config.py` checks the YAML, `sweep.py` makes a
config for each point of a sweep, and `experiments.py` pairs each algorithm with each problem.
"""
