"""The task, its budget, the best so far, chains and restarts. Nothing here knows a network."""
