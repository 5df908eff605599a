"""DataFrames to tables, figures and the HTML page. Computes nothing."""
