"""These figures are for time series alone. Start with `series.py`."""
