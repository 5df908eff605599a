"""Holds the built-in optimizers, a file each. An optimizer sees only the `Task` of `nnbench.search`.

Start with `de.py` for a population method, or `adam.py` for one that follows the gradient. `registry.py` finds them by
name. `swarm.py`, `evolution.py` and `loops.py` hold what several share.

An optimizer's code is part of its runs' keys. Renaming a variable or adding a docstring therefore trains its stored
runs anew. Editing a comment, `about` or the text of a docstring does not.
"""
