"""Data sets: the built-in ones and those from users' tables; their splits, encoding and scores."""
