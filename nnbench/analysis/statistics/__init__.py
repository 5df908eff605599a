"""This package holds the statistical tests.

Start with `pairs.py`, which chooses the test for each pair of methods in a study. `paired.py` has the mathematics of
those tests, and `ranks.py` compares methods over several problems.
"""
