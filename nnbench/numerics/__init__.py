"""Provides compiled arithmetic that gives the same digits on every processor. It knows neither networks nor searches.

Start with `lanes.py`, which defines the vectors that compiled loops work on. `compiling.py` holds the decorators for
such loops, and `cholesky.py` solves linear systems with them.
"""
