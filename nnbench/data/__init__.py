"""Holds data sets, both built-in and from users' tables, and splits, encodes and scores their rows.

Start at `dataset.py`. `split.py` divides its rows, `encoding.py` turns them into a network's numbers, and `scores.py`
judges predictions. `reading/` makes a data set from a user's table, and `dependence/` finds the rows that a split must
keep together.
"""
