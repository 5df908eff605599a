"""These figures show the model that is handed over, and its best settings. Start with `_of_model.py`."""
