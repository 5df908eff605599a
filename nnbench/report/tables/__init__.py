"""This package makes a report's tables, as text cells that any format can lay out. Start with `summary.py`."""
