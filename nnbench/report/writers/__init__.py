"""A module for each format. Import the one that is needed: python-docx is slow to load."""
