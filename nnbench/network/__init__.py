"""Defines the feed-forward network, and turns its error on a set of rows into an objective for a search.

Start with `layout.py`, which places each weight in a flat vector, and `forward.py`, the forward pass in plain NumPy.
`objective.py` is what a search sees. It calls `evaluator.py`, which packs the rows for the compiled loops of
`kernel.py` and `curvature.py`.
"""
