"""The algorithms, a file each, and their look-up by name. An optimizer sees only the task."""
