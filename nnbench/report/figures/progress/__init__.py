"""These figures show how training goes, against steps, evaluations and the network's size.

Start with `convergence.py`.
"""
