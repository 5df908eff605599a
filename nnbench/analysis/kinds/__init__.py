"""What is said of one kind of problem alone."""
