"""The tables of a report, as text cells that any format can lay out."""
