"""From a table's columns to a data set for training, and from another table to the rows that a model answers."""
