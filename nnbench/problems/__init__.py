"""The kinds of problem: a benchmark function, a table and a series."""
