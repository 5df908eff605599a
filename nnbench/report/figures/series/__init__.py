"""What only a series has."""
