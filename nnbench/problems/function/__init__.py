"""This package holds the problems in which a function is minimised over a box.

Start with `entries.py`, which reads functions from a config and builds them. `classic.py`, `competitions.py` and
`engineering.py` hold the suites, and `own.py` loads a user's function. `minimising.py` makes one run.
"""
