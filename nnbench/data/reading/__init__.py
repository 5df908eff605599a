"""Turns a table's columns into a data set for training, and another table into the rows that a model answers.

Start at `training_rows.py`. `with_split.py` adds the split that suits the table, `second_table.py` adds test rows from
another table, and `new_rows.py` reads the rows to predict for.
"""
