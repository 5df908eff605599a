"""This package defines what a study runs on: what is minimised, how a result is scored, and what is handed over.

Start with `problem.py`, which holds the interface. The folders `function/`, `table/` and `series/` implement it for the
three kinds of problem. `methods.py` describes what runs on a problem, `result.py` what one run gives, and `model.py`
the trained model that a user loads.
"""
