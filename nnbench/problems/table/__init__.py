"""This package trains models that predict a table's targets from its inputs, scores them, and hands one over.

Start with `spec.py`, then `training.py`, which makes one run. `references.py` fits the models that networks are
compared with. `committee.py` joins runs into the model of `model.py`, and assesses it with `held_out.py` and
`influence.py`.
"""
