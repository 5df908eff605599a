"""This package forecasts a series, by cutting it into rows of past values and the values that followed them.

Start with `spec.py`. `axis.py`, `calendar.py` and `timeline.py` put a table's rows on regular steps of time, and
`cutting.py` makes the rows. `training.py` makes one run. `methods/` holds the ways to forecast, `handover/` combines
them into a model, and `model.py` and `forecast.py` forecast with it.
"""
