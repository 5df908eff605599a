"""Finds the rows of a table that belong together, and with which a random split would flatter every score.

Start at `default_split.py`, the one place that decides. `candidates.py` and `near_copies.py` propose what may tie rows
together, and `measure.py` tests whether holding those rows out raises the error of the model in `quick_model.py`.
"""
