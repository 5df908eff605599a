"""One file for each algorithm, chains of them, and look-up by name. An optimizer sees only the task."""
