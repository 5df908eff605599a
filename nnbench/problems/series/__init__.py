"""Forecasting a series: its time axis, the rows that it is cut into, and the model that carries it on."""
