"""This package judges the claims of two papers by our runs, for `nnbench reproduce`.

Start with `claims.py`, which defines a claim and its verdict. `ning2008.py` and `lu2011.py` judge one paper each,
`readings.py` tries other readings of the first, and `pages.py` writes the results.
"""
