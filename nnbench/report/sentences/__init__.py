"""Choosing the catalogue entry that words each finding. The catalogues themselves hold no conditions."""
