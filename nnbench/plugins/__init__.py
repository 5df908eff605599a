"""Optimizers that are not nnbench's own: users' classes, functions in MATLAB or Python, and other libraries'."""

# Outside code gets this in place of an infinite loss. From infinity its roulette wheels and differences would make NaN.
WORST_LOSS = 1e100
