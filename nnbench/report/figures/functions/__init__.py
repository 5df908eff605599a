"""These figures show all the benchmark functions of a study together. `_errors.py` holds what they share."""
