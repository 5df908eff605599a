"""Runs optimizers on an objective within a budget, and keeps the best point. Nothing here knows a network.

Start with `optimizer.py` and `task.py`, which are all that an optimizer sees. `chain.minimise` makes a whole run from
stages and restarts. It counts the cost with `budget.py`, and remembers the best points with `best.py`.
"""
