"""Final scores side by side."""
