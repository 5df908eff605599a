"""This package holds the ways to forecast that a model combines, and those of statsmodels that a study can run.

Start with `autoregression.py`, the linear part. `corrector.py` adds a network to it, and `recursion.py` continues both
past their horizon. `smoothing.py` is exponential smoothing, `band.py` blends forecasts, and `standard.py` wraps
statsmodels.
"""
