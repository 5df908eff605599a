"""These figures show each method's predictions on the same rows. Start with their base class in `_split.py`.

Of many rows only some are drawn, but every score counts all.
"""
