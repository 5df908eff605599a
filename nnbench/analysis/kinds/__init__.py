"""These modules analyse one kind of problem each: `tables.py` the data sets, and `functions.py` the functions."""
