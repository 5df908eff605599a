"""Loads optimizers that are not nnbench's own: users' classes, functions in MATLAB or Python, and other libraries'.

Start with `reading.py`, which turns an algorithm's `file` into a `Plugin` of `source.py`. `classes.py` loads classes,
and `outside/` runs plain functions. `libraries.py` finds names such as `mealpy:OriginalHHO`, and `digests.py` puts an
optimizer's code into its runs' keys.
"""

# Outside code gets this in place of an infinite loss. From infinity its roulette wheels and differences would make NaN.
WORST_LOSS = 1e100
