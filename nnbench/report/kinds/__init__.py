"""These modules make what a report shows of each kind of problem.

Start with `tables.py` for data sets, or `functions.py` for benchmark functions. `models.py` describes the final model.
"""
