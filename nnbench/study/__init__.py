"""This package runs a study: it plans the runs of a config, executes and stores them, and makes models from them.

Start with `plan.py`, then `execute.py` and `run.py`. `store.py` keeps the records, and `loading.py` reads them.
`choice.py` chooses among runs and settings, and `handover.py` makes the models. `check.py` tests an optimizer.
"""
