"""The ways to forecast that a model combines, and those of statsmodels that a study can run beside them."""
