"""What is minimised: a network's training error, or a benchmark function."""
