"""The tests: of one pair of methods, of all the pairs that a study asks about, and of ranks over problems."""
